check_dep = dependency('check', required: get_option('tests'))
if not check_dep.found()
  subdir_done()
endif

# Each suite is <folder>/test_<name>.c.
suite_folders = {
  'api': [
    'across_devices', 'bad_input', 'devices', 'dlpack', 'fusion', 'host_vectors', 'large', 'ordering', 'plans', 'process',
    'profiler', 'progress', 'random_calls', 'random_fusion', 'soak', 'streams', 'threads', 'transfers', 'vectors', 'views',
  ],
  'numerics': [
    'accuracy', 'axes', 'bits', 'broadcast', 'columns', 'complex', 'exhaustive', 'fused_rows', 'gathers', 'layout', 'loops', 'math',
    'numpy_sets', 'programs', 'random', 'reductions', 'rows', 'same_bits', 'scans', 'scatters', 'shape_cases', 'statistics', 'subscripts', 'values',
  ],
  'language': ['advice', 'expressions', 'functions', 'index_syntax', 'inspection', 'limits', 'loop_syntax', 'messages', 'random_programs', 'shape_syntax'],
  'cuda': [
    'allocator', 'background_jit', 'batches', 'capture', 'captured_indices', 'captured_shapes', 'cuda_users', 'disk_cache', 'foreign_streams', 'helper', 'jit', 'loop_kernels', 'loop_launches', 'machines',
    'miscompiles', 'relaunch', 'row_kernels', 'single_block', 'spare_memory', 'staging', 'streamed_indices', 'waits',
  ],
  'unit': ['cache', 'cpu_limit', 'cpu_loops', 'diagnosis', 'memory_limit', 'overlap', 'schedule', 'syntax_tree', 'workers'],
}
# The others run once on each backend.
host_suites = ['profiler']
gpu_suites = ['across_devices']
foreach name : suite_folders['cuda']
  gpu_suites += name == 'jit' ? [] : name # which also checks that the CPU ignores those settings
endforeach
foreach name : suite_folders['unit']
  host_suites += name == 'diagnosis' and not have_cuda ? [] : name
endforeach
# These spend their time in kernels, which a sanitizer does not instrument.
kernel_suites = ['accuracy', 'axes', 'columns', 'fused_rows', 'layout', 'numpy_sets', 'programs', 'random', 'reductions', 'row_kernels', 'rows', 'same_bits', 'values']

test_sources = files(
  'numerics/samples.c',
  'support/by_rows.c',
  'support/child.c',
  'support/expect.c',
  'support/guarded.c',
  'support/indexed.c',
  'support/inputs.c',
  'support/main.c',
  'support/numbers.c',
  'support/random_program.c',
  'support/reference.c',
  'support/shaped.c',
)
suite_list = ''
backend_suites = []
foreach folder, names : suite_folders
  foreach name : names
    if not have_cuda and name in gpu_suites + ['diagnosis']
      continue
    endif
    backend_suites += name in host_suites ? [] : name
    test_sources += files(folder / 'test_' + name + '.c')
    suite_list += 'X(@0@, @1@) '.format(name, name in host_suites ? 0 : 1)
  endforeach
endforeach
configure_file(output: 'suite_list.h', configuration: {
  'SUITES(X)': suite_list,
})

suites = static_library('suites', test_sources, dependencies: [check_dep] + library_deps, include_directories: private_include)
suite_objects = [suites.extract_all_objects(recursive: false)] + core_objects
runner = executable('gpuvec-tests', objects: suite_objects, dependencies: [check_dep, cc.find_library('dl')] + library_deps)

if have_cuda
  subdir('emulator')
  subdir('faults')
  emulated_runner = executable('gpuvec-tests-emulated', objects: suite_objects, dependencies: [check_dep, emulator_dep], export_dynamic: true)
  if not is_sanitized
    shared_module('gpuvec-emulated', objects: core_objects, dependencies: emulator_dep) # for property/against_numpy.py
  endif
  foreach name : backend_suites
    if name not in ['exhaustive', 'large']
      test(name, emulated_runner, args: ['gpu', name], timeout: 1200, depends: stand_in_nvrtc,
        suite: name in kernel_suites ? ['emulated', 'emulated-kernels'] : 'emulated',
        env: name in ['jit', 'process'] ? {} : with_stand_in) # those two are about the real NVRTC
    endif
  endforeach
  test('helper-with-nvrtc', emulated_runner, args: ['gpu', 'helper'], suite: 'emulated', timeout: 1200)
  foreach machine : ['driver-12.0', 'no-pools']
    test(machine, emulated_runner, args: ['gpu', 'plans', 'foreign_streams', 'streams', 'waits'], suite: 'emulated',
      timeout: 1200, depends: stand_in_nvrtc, env: with_stand_in + {'EMULATED_MACHINE': machine})
  endforeach
endif

host_environment = {}
if config.get('GVI_HAVE_NVTX') == 1
  listener = shared_module('listener', 'profiler/listener.c', dependencies: cuda_include_dep)
  host_environment += {'GV_TEST_LISTENER': listener.full_path()}
endif
foreach name : host_suites
  test(name, runner, args: ['cpu', name], suite: 'host', timeout: 600, env: host_environment,
    depends: get_variable('listener', []))
endforeach
foreach name : backend_suites
  if name not in gpu_suites
    test(name, runner, args: ['cpu', name], suite: 'cpu', timeout: 1200)
  endif
  test(name, runner, args: ['gpu', name], suite: 'gpu', timeout: 1200, is_parallel: false)
endforeach
# The runs above use the best instruction set. These reach the others, and an odd number of threads.
foreach instruction_set : host_machine.cpu_family() == 'x86_64' ? ['portable', 'avx2'] : []
  test(instruction_set, runner, args: ['cpu', 'accuracy', 'axes', 'broadcast', 'columns', 'gathers', 'layout', 'random_programs', 'random', 'reductions', 'same_bits', 'scans', 'scatters'],
    suite: 'instruction-sets', timeout: 1200,
    env: {'GV_CPU_ISA': instruction_set, 'GV_CPU_THREADS': '3'})
endforeach

executable('print-checksums', 'numerics/print_checksums.c', 'numerics/samples.c', dependencies: [gpuvec_dep, math_dep],
  include_directories: private_include)

if get_option('default_library') != 'static' and not is_sanitized and not meson.is_cross_build()
  test('loader', executable('loader', 'api/loader.c', include_directories: public_include, dependencies: [threads_dep, cc.find_library('dl')]),
    args: shared_gpuvec, suite: 'host', timeout: 300)
  test('docs', python, args: [files('unit/test_docs.py'), shared_gpuvec], suite: 'host', timeout: 300)
endif

test('command', python, args: [files('api/test_command.py'), gpuvec_command], suite: 'host', timeout: 300)

test('layers', python, args: [files('unit/test_layers.py'), core_parts], suite: 'host')
foreach name : ['architectures', 'bench_driver', 'bench_report']
  test(name, python, args: ['-B', files('unit/test_' + name + '.py')], suite: 'host')
endforeach

if '-fsanitize=fuzzer-no-link' in get_option('c_args')
  executable('fuzz-expression', 'fuzz/expression.c', objects: core_objects, dependencies: library_deps,
    include_directories: public_include, link_args: '-fsanitize=fuzzer')
  executable('fuzz-npy', 'fuzz/npy.c', '../src/command/npy.c', objects: core_objects, dependencies: library_deps,
    include_directories: public_include, link_args: '-fsanitize=fuzzer')
endif

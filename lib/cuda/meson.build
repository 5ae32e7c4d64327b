# Meson's own CUDA support would link shared cudart and libstdc++, so nvcc is called by hand.
nvcc_names = get_option('nvcc') != '' ? [get_option('nvcc')] : ['nvcc', '/usr/local/cuda/bin/nvcc']
gpu_option = get_option('gpu').disable_auto_if(meson.is_cross_build())
nvcc_program = find_program(nvcc_names, required: get_option('nvcc') != '' ? not gpu_option.disabled() : gpu_option)
have_cuda = nvcc_program.found() and not gpu_option.disabled()

if have_cuda
  nvcc = [nvcc_program]
  if get_option('nvcc_host_compiler') != ''
    nvcc += ['-ccbin', get_option('nvcc_host_compiler')]
  endif
  search = run_command(python, files('find_toolkit.py'), nvcc, check: false)
  toolkit = search.stdout().strip().split('\n')
  problem = search.stderr().strip()
  if search.returncode() == 0 and toolkit[0].version_compare('<12.0')
    problem = 'CUDA @0@ is too old; libgpuvec needs 12.0 or later'.format(toolkit[0])
  endif
  if problem != '' and gpu_option.enabled()
    error(problem)
  elif problem != ''
    warning(problem + '. Building the CPU backend only.')
    have_cuda = false
  endif
endif

sources += files('emit.c', 'trace.c')
config.set10('GVI_HAVE_NVTX', have_cuda and cc.has_header('nvtx3/nvToolsExt.h', args: '-I' + toolkit[1]))
if not have_cuda
  sources += files('absent.c')
  subdir_done()
endif

cuda_include_dep = declare_dependency(compile_args: toolkit[1] == '/usr/include' ? [] : ['-isystem', toolkit[1]])
cudart_flags = ['-L' + toolkit[2], '-lcudart_static', '-ldl', '-lrt']
library_deps += [
  cuda_include_dep,
  cc.find_library('cudart_static', dirs: toolkit[2], static: true),
  cc.find_library('dl'),
  cc.find_library('rt'),
]
static_link_flags = cudart_flags + static_link_flags
config.set_quoted('GVI_TOOLKIT_LIBRARY_FOLDER', toolkit[2])

subdir('kernels')
config.set_quoted('GVI_GPU_ARCHITECTURES', ', '.join(gpu_architectures))

assert(module_images.length() <= 16, 'there are more modules than GVI_MOST_MODULES')
embed = [python, files('embed.py'), '@OUTPUT@']
# Under this section's name, cuobjdump finds the kernels in the library.
sources += custom_target('module_images.c',
  input: module_images,
  output: 'module_images.c',
  command: embed + ['gvi_module_images', '.nv_fatbin'] + module_arguments,
)

# What generated kernels include.
header_files = []
header_arguments = []
foreach folder, names : {
  'base/scalar': 'activation_ops.inc common_ops.inc finish.h float_ops.inc integer_ops.inc narrow_ops.h op_table.h ops.h partial.h random_ops.h reduction_table.h storage.h types.h',
  'cuda/kernels': 'access.cuh parameters.h reduce.cuh skeleton.cuh tuning.h',
}
  foreach name : names.split()
    header_files += files('..' / folder / name)
    header_arguments += folder / name + '=' + meson.project_source_root() / 'lib' / folder / name
  endforeach
endforeach
kernel_headers = custom_target('kernel_headers.c',
  input: header_files,
  output: 'kernel_headers.c',
  command: embed + ['gvi_kernel_headers', '.rodata'] + header_arguments,
)

# It runs in a process of its own, so it takes no part in a build's instrumentation.
helper = executable('gpuvec-nvrtc', 'helper_main.c', 'nvrtc.c', kernel_headers,
  c_args: cc.get_supported_arguments('-fno-sanitize=all'),
  dependencies: [threads_dep, cc.find_library('dl')],
  include_directories: private_include,
  link_args: '-s',
  override_options: ['b_sanitize=none', 'b_coverage=false'],
)
sources += [kernel_headers, custom_target('helper_executable.c',
  input: helper,
  output: 'helper_executable.c',
  command: embed + ['gvi_helper_executable', '.rodata', 'gpuvec-nvrtc=@INPUT@'],
)]

sources += files(
  'assembler.c',
  'bodies.c',
  'capture.c',
  'code.c',
  'compiler.c',
  'copies.c',
  'device.c',
  'diagnosis.c',
  'direct.c',
  'driver.c',
  'generated.c',
  'gpu.c',
  'helper.c',
  'host_call.c',
  'hot_calls.c',
  'interpreter.c',
  'launch.c',
  'launch_list.c',
  'lookup.c',
  'mailbox.c',
  'memory.c',
  'module_loading.c',
  'nvrtc.c',
  'nvrtc_in_process.c',
  'nvrtc_paths.c',
  'pipeline.c',
  'plan.c',
  'props.c',
  'queue.c',
  'relaunch.c',
  'retire.c',
  'run.c',
  'scratch.c',
  'staging.c',
)

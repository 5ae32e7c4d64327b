# Each checks its own answer, so each is a test too, wherever what it needs is installed.
# Unless they are wanted, the plain ones are built only by name, as in `ninja examples/softmax`.
wants_examples = get_option('examples') or get_option('tests').enabled()

foreach name : ['adamw', 'add_and_scale', 'asian_option', 'audio_gain', 'black_scholes', 'conjugate_gradient', 'embedding',
                'equalise', 'fm_demodulation', 'fp8_blocks', 'group_by', 'heat_3d', 'image_planes', 'layer_norm', 'mandelbrot',
                'monte_carlo_pi', 'pendulums', 'poisson', 'softmax', 'sparse_matrix']
  example = executable(name, name + '.c', dependencies: [gpuvec_dep, math_dep], build_by_default: wants_examples)
  if wants_examples
    test(name, example, suite: 'examples', timeout: 300)
  endif
endforeach

if not wants_examples or meson.is_cross_build()
  subdir_done()
endif

mpi_dep = dependency('mpi', language: 'c', required: false, include_type: 'system')
mpirun = find_program('mpirun', required: false)
if mpi_dep.found() and mpirun.found() and not is_sanitized
  solver = executable('conjugate_gradient_mpi', 'conjugate_gradient_mpi.c', dependencies: [gpuvec_dep, mpi_dep],
    include_directories: mpi_include)
  # Open MPI 4 and 5 would otherwise refuse root, or more ranks than cores.
  permissions = {'OMPI_ALLOW_RUN_AS_ROOT': '1', 'OMPI_ALLOW_RUN_AS_ROOT_CONFIRM': '1',
    'OMPI_MCA_rmaps_base_oversubscribe': '1', 'PRTE_MCA_rmaps_default_mapping_policy': ':oversubscribe'}
  foreach ranks : ['1', '2', '3', '4']
    test('mpi_' + ranks, mpirun, args: ['-n', ranks, solver], env: permissions, suite: 'examples', timeout: 300, is_parallel: false)
  endforeach
endif

if get_option('default_library') == 'static' or is_sanitized
  subdir_done()
endif

test('share_tensors', python, args: [files('share_tensors.py'), shared_gpuvec], suite: 'examples', timeout: 300)

# Each with the CUDA library that it calls, and that library's header.
cuda_examples = {
  'nearest_neighbours': ['cublas', 'cublas_v2.h'],
  'power_spectrum': ['cufft', 'cufft.h'],
  'with_cuda': ['cublas', 'cublas_v2.h'],
}
foreach name, uses : have_cuda ? cuda_examples : {}
  if not import('fs').exists(toolkit[1] / uses[1])
    continue
  endif
  # NVIDIA's Python wheels have no unversioned libraries, and their nvcc does not know its own library folder.
  # cuFFT's version is one behind the toolkit's.
  version = toolkit[0].split('.')[0].to_int() - (uses[0] == 'cufft' ? 1 : 0)
  example = custom_target(name,
    input: name + '.cu',
    output: name,
    depends: shared_gpuvec,
    command: nvcc + gencode + ['-I', meson.project_source_root() / 'include', '@INPUT@', '-o', '@OUTPUT@',
      '-L', meson.project_build_root() / 'lib', '-lgpuvec', '-Xlinker', '-rpath=$ORIGIN/../lib:' + toolkit[2],
      '-L', toolkit[2], '-l:lib@0@.so.@1@'.format(uses[0], version)],
    build_by_default: true,
  )
  test(name, find_program('env'), args: example, suite: 'examples', timeout: 300)
endforeach

# Each checks its own answer, so each is a test too, wherever what it needs is installed.
foreach name : ['adamw', 'add_and_scale', 'audio_gain', 'black_scholes', 'conjugate_gradient', 'monte_carlo_pi', 'softmax']
  test(name, executable(name, name + '.c', dependencies: [gpuvec_dep, math_dep]), suite: 'examples', timeout: 300)
endforeach

file_statistics = executable('file_statistics', 'file_statistics.c', dependencies: gpuvec_dep)

if meson.is_cross_build()
  subdir_done()
endif

mpi_dep = dependency('mpi', language: 'c', required: false, include_type: 'system')
mpirun = find_program('mpirun', required: false)
if mpi_dep.found() and mpirun.found() and not is_sanitized
  solver = executable('conjugate_gradient_mpi', 'conjugate_gradient_mpi.c', dependencies: [gpuvec_dep, mpi_dep])
  # Open MPI 4 and 5 would otherwise refuse root, or more ranks than cores.
  permissions = {'OMPI_ALLOW_RUN_AS_ROOT': '1', 'OMPI_ALLOW_RUN_AS_ROOT_CONFIRM': '1',
    'OMPI_MCA_rmaps_base_oversubscribe': '1', 'PRTE_MCA_rmaps_default_mapping_policy': ':oversubscribe'}
  foreach ranks : ['1', '2', '4']
    test('mpi_' + ranks, mpirun, args: ['-n', ranks, solver], env: permissions, suite: 'examples', timeout: 300, is_parallel: false)
  endforeach
endif

if get_option('default_library') == 'static' or is_sanitized
  subdir_done()
endif

test('share_tensors', python, args: [files('share_tensors.py'), shared_gpuvec], suite: 'examples', timeout: 300)

if have_cuda and cc.find_library('cublas', dirs: toolkit[2], required: false).found()
  with_cuda = custom_target('with_cuda',
    input: 'with_cuda.cu',
    output: 'with_cuda',
    depends: shared_gpuvec,
    command: nvcc + gencode + ['-I', meson.project_source_root() / 'include', '@INPUT@', '-o', '@OUTPUT@',
      '-L', meson.project_build_root() / 'lib', '-lgpuvec', '-lcublas',
      '-Xlinker', '-rpath=$ORIGIN/../lib:' + toolkit[2]],
  )
  test('with_cuda', find_program('env'), args: with_cuda, suite: 'examples', timeout: 300)
endif

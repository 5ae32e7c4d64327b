# Meson's own CUDA support would link shared cudart and libstdc++, so nvcc is called by hand.
nvcc_names = get_option('nvcc') != '' ? [get_option('nvcc')] : ['nvcc', '/usr/local/cuda/bin/nvcc']
if get_option('python') and get_option('nvcc') == ''
  # pip has put NVIDIA's wheels where only Python finds them.
  in_wheels = 'import importlib.metadata as m; print(m.distribution("nvidia-cuda-nvcc").locate_file("nvidia/cu13/bin/nvcc"))'
  nvcc_names = [run_command(import('python').find_installation(), '-c', in_wheels, check: true).stdout().strip()]
endif
gpu_option = get_option('gpu').disable_auto_if(meson.is_cross_build())
nvcc_program = find_program(nvcc_names, required: get_option('nvcc') != '' ? not gpu_option.disabled() : gpu_option)
have_cuda = nvcc_program.found() and not gpu_option.disabled()

if have_cuda
  nvcc = [nvcc_program]
  if get_option('nvcc_host_compiler') != ''
    nvcc += ['-ccbin', get_option('nvcc_host_compiler')]
  endif
  search = run_command(python, files(tools / 'find_toolkit.py'), nvcc, check: false)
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

# gv_explain needs these even with no toolkit.
sources += files(
  'jit/axis_order.c',
  'jit/column_grid.c',
  'jit/columns.c',
  'jit/emit.c',
  'jit/emit_rows.c',
  'jit/emit_stencil.c',
  'jit/emitters.c',
  'jit/explain_kernels.c',
  'jit/flat_map.c',
  'jit/fused_run.c',
  'jit/index_bounds.c',
  'jit/instructions.c',
  'jit/loop_kernel.c',
  'jit/loop_memory.c',
  'jit/persistent_loop.c',
  'jit/rows.c',
  'jit/scans.c',
  'jit/scatter_map.c',
  'jit/shifts.c',
  'jit/stencil_loop.c',
  'jit/tiled_map.c',
  'jit/variant.c',
)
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
# A wheel's toolkit was in a temporary folder, where anyone might later put a library.
config.set_quoted('GVI_TOOLKIT_LIBRARY_FOLDER', get_option('python') ? '/usr/local/cuda/lib64' : toolkit[2])

subdir('kernels')
config.set_quoted('GVI_GPU_ARCHITECTURES', ', '.join(gpu_architectures))

assert(module_images.length() <= 16, 'there are more modules than GVI_MAX_MODULES')
embed = [python, files(tools / 'embed.py'), '@OUTPUT@']
# Under this section's name, cuobjdump finds the kernels in the library.
sources += custom_target('module_images.c',
  input: module_images,
  output: 'module_images.c',
  command: embed + ['gvi_module_images', '.nv_fatbin'] + module_arguments,
)

foreach folder : ['driver', 'aot', 'interpreter', 'jit', 'graph', 'transfer']
  subdir(folder)
endforeach
sources += files('backend.c', 'batch.c', 'dispatch.c', 'fused.c', 'launch.c', 'launch_list.c', 'plan.c', 'props.c', 'run.c')

wanted_architectures = []
foreach wanted : get_option('gpu_arch')
  if wanted == 'native'
    cards = run_command(find_program('nvidia-smi'), '--query-gpu=compute_cap', '--format=csv,noheader', check: true)
    wanted = cards.stdout().split()[0]
  endif
  wanted_architectures += wanted
endforeach
choice = run_command(python, files(tools / 'architectures.py'), nvcc_program, host_machine.cpu_family(), wanted_architectures,
  check: false)
if choice.returncode() != 0
  error(choice.stderr().strip())
endif
gpu_architectures = choice.stdout().split('\n')[0].split()
ptx_architectures = choice.stdout().split('\n')[1].split()

gencode = []
foreach architecture : gpu_architectures
  gencode += '-gencode=arch=compute_@0@,code=sm_@0@'.format(architecture)
endforeach
foreach architecture : ptx_architectures
  gencode += '-gencode=arch=compute_@0@,code=compute_@0@'.format(architecture)
endforeach

nvcc_flags = ['-std=c++17', '-fmad=false', '-Xfatbin=-compress-all', '-I', meson.project_source_root() / 'lib']
# CUDA 12.8 has this too, but drivers before 12.4 cannot read the result.
if toolkit[0].version_compare('>=13.0')
  nvcc_flags += '--compress-mode=size'
endif
if get_option('werror')
  nvcc_flags += ['-Werror', 'all-warnings']
endif

compile_module = [python, files(tools / 'compile_module.py')] + nvcc
# Line information for every architecture would take the library past 20 MB.
if wanted_architectures.length() == 0
  compile_module = nvcc + ['-fatbin']
endif

# Each module is a source file and its definitions.
module_recipes = {
  'interpreter64': [files('interpreter.cu'), ['-DGVI_WORD_BITS=64']],
  'interpreter32': [files('interpreter.cu'), ['-DGVI_WORD_BITS=32']],
  'lookup': [files('lookup.cu'), []],
  'mixed': [files('mixed.cu'), []],
  'stash': [files('stash.cu'), []],
}
fs = import('fs')
direct_dtypes = fs.read('direct_list.h').split('#define GVI_DIRECT_DTYPES')[1].split('\n')[0]
dtype_table = fs.read('../../scalar/types.h').split('#define GVI_ALL_DTYPES')[1].split('\n\n')[0]
foreach row : dtype_table.replace(' ', '').split('\nX(')
  fields = row.split(',')
  if fields.length() > 1 and direct_dtypes.contains('X(' + fields[1] + ')')
    module_recipes += {fields[0]: [files('direct.cu'), [
      '-DGVI_DTYPE=' + fields[0], '-DGVI_WIDE=' + fields[4], '-DGVI_KIND=' + fields[6],
      '-DGVI_IS_F32=@0@'.format(fields[0] == 'f32' ? 1 : 0),
      '-DGVI_IS_F32_WHEN_WIDE=@0@'.format(fields[4] == 'f32' ? 1 : 0),
      '-DGVI_IS_F64_WHEN_WIDE=@0@'.format(fields[4] == 'f64' ? 1 : 0),
    ]]}
  endif
endforeach

reused_build = get_option('kernels_from')
module_images = []
module_arguments = []
foreach name, recipe : module_recipes
  if reused_build != ''
    path = reused_build / 'lib/cuda/kernels' / name + '.fatbin'
    module_images += files(path)
  else
    path = meson.current_build_dir() / name + '.fatbin'
    module_images += custom_target(name + '.fatbin',
      input: recipe[0],
      output: name + '.fatbin',
      depfile: name + '.d',
      command: compile_module + nvcc_flags + gencode + recipe[1] + [
      '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'],
    )
  endif
  module_arguments += name + '=' + path
endforeach

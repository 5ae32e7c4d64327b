known = run_command(nvcc_program, '--list-gpu-arch', check: true).stdout().split()
gpu_architectures = []
foreach wanted : get_option('gpu_arch')
  if wanted == 'native'
    cards = run_command(find_program('nvidia-smi'), '--query-gpu=compute_cap', '--format=csv,noheader', check: true)
    wanted = cards.stdout().split()[0]
  endif
  architecture = wanted.to_lower().replace('sm_', '').replace('.', '')
  if 'compute_' + architecture not in known or architecture.to_int() < 75
    error('gpu_arch has "@0@", but it takes native, or numbers from 75 up among this toolkit\'s: @1@'.format(
      wanted, ' '.join(known).replace('compute_', '')))
  endif
  gpu_architectures += architecture
endforeach
if gpu_architectures.length() == 0
  # Code for x.0 runs on every x.y card. 8.6 has a copy of its own for its doubled f32 units.
  foreach architecture : ['75', '80', '86', '90', '100', '120']
    if 'compute_' + architecture in known
      gpu_architectures += architecture
    endif
  endforeach
endif

gencode = []
foreach architecture : gpu_architectures
  gencode += '-gencode=arch=compute_@0@,code=sm_@0@'.format(architecture)
endforeach
if get_option('gpu_arch').length() == 0
  gencode += '-gencode=arch=compute_@0@,code=compute_@0@'.format(gpu_architectures[-1])
endif

nvcc_flags = ['-std=c++17', '-fmad=false', '-Xfatbin=-compress-all', '-I', meson.project_source_root() / 'lib']
if toolkit[0].version_compare('>=12.8')
  nvcc_flags += '--compress-mode=size'
endif
if get_option('werror')
  nvcc_flags += ['-Werror', 'all-warnings']
endif

module_sources = {}
foreach name : ['f32', 'f64']
  module_sources += {name: 'direct.cu'}
endforeach

modules = {}
module_images = []
foreach name, source : module_sources
  image = custom_target(name + '.fatbin',
    input: source,
    output: name + '.fatbin',
    depfile: name + '.d',
    command: nvcc + nvcc_flags + gencode +
      ['-DGVI_MODULE=' + name, '-fatbin', '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'],
  )
  modules += {name: image}
  module_images += image
endforeach

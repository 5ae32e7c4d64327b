project('gpuvec', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=3', 'default_library=both'],
)

cc = meson.get_compiler('c')
python = find_program('python3')

add_project_arguments(
  '-D_GNU_SOURCE',
  # A fused a*b + c would round once, and so differ from the GPU and from the documented results.
  '-ffp-contract=off',
  cc.get_supported_arguments(
    '-Wconversion', '-Wdouble-promotion', '-Wformat=2', '-Wmissing-prototypes', '-Wshadow',
    '-Wstrict-prototypes', '-Wundef', '-Wvla', '-Wwrite-strings',
  ),
  language: 'c',
)

is_sanitized = get_option('b_sanitize') != 'none'
math_dep = cc.find_library('m')
threads_dep = dependency('threads')

subdir('include')
subdir('lib')
subdir('pkgconfig')
if not meson.is_subproject()
  subdir('src')
  subdir('examples')
  subdir('tests')
endif

summary({'GPU code': have_cuda ? gpu_architectures : 'none: the CPU backend only'})

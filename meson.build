project('gpuvec', 'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=0.61.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=3', 'default_library=both'],
)

cc = meson.get_compiler('c')
python = find_program('python3')
tools = meson.project_source_root() / 'tools'

add_project_arguments(
  '-D_GNU_SOURCE',
  # A fused a*b + c would round once, and so differ from the GPU and from the documented results.
  '-ffp-contract=off',
  cc.get_supported_arguments(
    '-Wconversion', '-Wdouble-promotion', '-Wformat=2', '-Wmissing-prototypes', '-Wshadow',
    '-Wstrict-prototypes', '-Wundef', '-Wvla', '-Wwrite-strings',
  ),
  # The math joins conditions with & and |, since a branch would keep a loop from being vectorised.
  cc.get_supported_arguments('-Wno-bitwise-instead-of-logical'),
  language: 'c',
)

is_sanitized = get_option('b_sanitize') != 'none'
math_dep = cc.find_library('m')
threads_dep = dependency('threads')

# Installed files find one another by relative paths, so that a prefix can be moved.
relative_path = [python, '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]), end="")']
installed_libdir = get_option('prefix') / get_option('libdir')
is_system_prefix = get_option('prefix') == '/usr'

subdir('include')
subdir('lib')
subdir('pkgconfig')
if not meson.is_subproject()
  subdir('src')
  subdir('examples')
  if get_option('tests').enabled()
    subdir('tests')
  elif get_option('tests').auto()
    # Before Meson 1.7 an install builds whatever a test needs. So the suites are defined by the first `meson test`.
    enable_and_run = [
      '-c', '"$0" setup --reconfigure -Dtests=enabled "$1" "$2" && "$0" test -C "$1" --print-errorlogs --logbase suites',
      find_program('meson').full_path(), meson.project_build_root(), meson.project_source_root(),
    ]
    if meson.version().version_compare('>=0.62.0')
      test('all', find_program('sh'), args: enable_and_run, is_parallel: false, timeout: 0, verbose: true)
    else
      test('all', find_program('sh'), args: enable_and_run, is_parallel: false, timeout: 0)
    endif
  endif
endif

summary({'GPU code': have_cuda ? gpu_architectures : 'none: the CPU backend only'})

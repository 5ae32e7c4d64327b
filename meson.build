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

# A subproject inherits its parent's build type, and Meson's default of -O0 makes the CPU loops 100 times slower.
# A level in CFLAGS comes after this one, and so still holds.
inherits_debug = meson.is_subproject() and get_option('optimization') == '0' and get_option('buildtype') != 'plain'
if inherits_debug and get_option('optimize_subproject') and not get_option('b_coverage')
  add_project_arguments('-O3', language: 'c')
endif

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
    show_output = {}
    if meson.version().version_compare('>=0.62.0')
      show_output = {'verbose': true}
    endif
    enable_and_run = '"$0" setup --reconfigure -Dtests=enabled "$1" "$2" && "$0" test -C "$1" --print-errorlogs --logbase suites'
    test('all', find_program('sh'),
      args: ['-c', enable_and_run, find_program('meson').full_path(), meson.project_build_root(), meson.project_source_root()],
      is_parallel: false,
      timeout: 0,
      kwargs: show_output,
    )
  endif
endif

summary({'GPU code': have_cuda ? gpu_architectures : 'none: the CPU backend only'})

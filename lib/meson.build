config = configuration_data()
config.set_quoted('GVI_VERSION', meson.project_version())

private_include = [public_include, include_directories('.')]
# Without the last two, sqrt, floor and selects stay scalar. They change no result.
library_args = ['-fno-math-errno', '-fno-trapping-math', '-fopenmp-simd']
# Some ops have no vector form, and clang would warn of each.
library_args += cc.get_supported_arguments('-Wno-pass-failed')
# gcc would clear a struct of over 80 bytes with `rep stos`, which is 5% of a short call on the CPU.
library_args += cc.get_supported_arguments('-mstringop-strategy=libcall')
# Before Meson 1.9 a subproject inherits its parent's default of -O0, which makes the CPU loops 100 times slower.
inherits_level = meson.is_subproject() and meson.version().version_compare('<1.9')
level_is_asked_for = (get_option('optimization') != '0' or get_option('buildtype') == 'plain' or get_option('b_coverage')
  or ' '.join([''] + get_option('c_args')).contains(' -O') or not get_option('optimize_subproject'))
if inherits_level and not level_is_asked_for
  library_args += '-O3'
endif
library_deps = [math_dep, threads_dep]
# nvcc refuses -pthread.
static_link_flags = ['-lm', '-lpthread']

sources = []
foreach folder : ['scalar', 'base', 'ir', 'language', 'backend', 'fusion', 'cpu', 'cuda', 'runtime', 'api']
  subdir(folder)
endforeach
configure_file(output: 'config.h', configuration: config)

# The tests link this too, to reach what the shared library hides.
# Merging the loads of a call's small structures stalls them behind the stores of each field.
core = static_library('gpuvec_core', sources,
  c_args: [library_args, cc.get_supported_arguments('-fno-tree-slp-vectorize')],
  dependencies: library_deps,
  gnu_symbol_visibility: 'hidden',
  include_directories: private_include,
  pic: true,
)
core_parts = [core] + cpu_loops
core_objects = []
foreach part : core_parts
  core_objects += part.extract_all_objects(recursive: false)
endforeach

gpuvec = library('gpuvec',
  objects: core_objects,
  dependencies: library_deps,
  install: true,
  # Worker threads outlive a dlclose, so the code must too.
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', '-Wl,-z,nodelete'],
  link_depends: 'exports.map',
  version: meson.project_version(),
)

shared_gpuvec = get_option('default_library') == 'both' ? gpuvec.get_shared_lib() : gpuvec

gpuvec_dep = declare_dependency(include_directories: public_include, link_with: gpuvec)
meson.override_dependency('gpuvec', gpuvec_dep)

static_only = get_option('default_library') == 'static'
# The loader does not search a private prefix, so programs linked there are told where to look.
needs_run_path = not static_only and get_option('prefix') != '/usr'

configure_file(
  input: 'gpuvec.pc.in',
  output: 'gpuvec.pc',
  configuration: {
    'prefix': get_option('prefix').replace(' ', '\\ '),
    'includedir': '${prefix}' / get_option('includedir'),
    'libdir': '${prefix}' / get_option('libdir'),
    'version': meson.project_version(),
    'run_path': needs_run_path ? '-Wl,-rpath,${libdir} ' : '',
    'always': static_only ? ' '.join(static_link_flags) : '',
    'private': static_only ? '' : ' '.join(static_link_flags),
  },
  install_dir: get_option('libdir') / 'pkgconfig',
)

# Relative, so that CMake can use an installed copy that has been moved.
include_from_lib = run_command(python, '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
  get_option('prefix') / get_option('includedir'), get_option('prefix') / get_option('libdir'), check: true).stdout().strip()
foreach name : ['gpuvec-config.cmake', 'gpuvec-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: {
      'version': meson.project_version(),
      'include_from_lib': include_from_lib,
      'static_flags': ';'.join(static_link_flags),
    },
    format: 'cmake@',
    install_dir: get_option('libdir') / 'cmake' / 'gpuvec',
  )
endforeach

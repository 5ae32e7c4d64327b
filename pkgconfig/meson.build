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

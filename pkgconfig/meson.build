static_only = get_option('default_library') == 'static'
# The loader does not search a private prefix, so programs linked there are told where to look.
needs_run_path = not static_only and not is_system_prefix
# pkg-config leaves out the system's own folders only where they are spelled plainly.
prefix_from_pc = run_command(relative_path, get_option('prefix'), installed_libdir / 'pkgconfig', check: true).stdout()
pc_prefix = is_system_prefix ? get_option('prefix') : '${pcfiledir}' / prefix_from_pc

configure_file(
  input: 'gpuvec.pc.in',
  output: 'gpuvec.pc',
  configuration: {
    'prefix': pc_prefix.replace(' ', '\\ '),
    'includedir': '${prefix}' / get_option('includedir'),
    'libdir': '${prefix}' / get_option('libdir'),
    'version': meson.project_version(),
    # nvcc refuses -Wl, but gcc and clang share this spelling with it.
    'run_path': needs_run_path ? '-Xlinker -rpath=${libdir} ' : '',
    'always': static_only ? ' '.join(static_link_flags) : '',
    'private': get_option('default_library') == 'both' ? ' '.join(static_link_flags) : '',
  },
  install_dir: get_option('libdir') / 'pkgconfig',
)

include_from_lib = run_command(relative_path, get_option('prefix') / get_option('includedir'), installed_libdir, check: true).stdout()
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

lib_from_bin = run_command(relative_path, installed_libdir, get_option('prefix') / get_option('bindir'), check: true).stdout()
gpuvec_command = executable('gpuvec', 'command/bench.c', 'command/explain.c', 'command/info.c', 'command/main.c',
  dependencies: gpuvec_dep,
  install: true,
  install_rpath: is_system_prefix ? '' : '$ORIGIN' / lib_from_bin,
)

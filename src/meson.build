gpuvec_command = executable('gpuvec', 'bench.c', 'explain.c', 'info.c', 'main.c',
  dependencies: gpuvec_dep,
  install: true,
  install_rpath: get_option('prefix') == '/usr' ? '' : get_option('prefix') / get_option('libdir'),
)

public_include = include_directories('.')
install_headers('gpuvec.h')
install_subdir('gpuvec', install_dir: get_option('includedir'))

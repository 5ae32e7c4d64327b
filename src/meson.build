if get_option('python')
  subdir('python')
  subdir_done()
endif

lib_from_bin = run_command(relative_path, installed_libdir, get_option('prefix') / get_option('bindir'), check: true).stdout()
command_sources = []
foreach name : ['array_files', 'bench', 'eval', 'explain', 'info', 'main', 'npy', 'print', 'types']
  command_sources += 'command' / name + '.c'
endforeach
gpuvec_command = executable('gpuvec', command_sources,
  dependencies: gpuvec_dep,
  install: true,
  install_rpath: is_system_prefix ? '' : '$ORIGIN' / lib_from_bin,
)
install_man('command/gpuvec.1')

# Each is compiled by its user, with their own compiler and MPI.
install_headers('cpp/gpuvec.hpp', 'fortran/gpuvec.f90', 'mpi/gpuvec_mpi.h')
mpi_include = include_directories('mpi')

if get_option('sundials')
  cc.has_header('sundials/sundials_nvector.h', required: true)
  static_library('gpuvec_sundials', 'sundials/nvector_gpuvec.c', include_directories: public_include, pic: true, install: true)
  install_headers('sundials/nvector_gpuvec.h')
endif

# The project's only language is C, so the C++ compiler is called by hand, as nvcc is.
kernel_compiler = [find_program('c++'), '-x', 'c++', '-std=c++17', '-O1', '-ffp-contract=off', '-fPIC', '-fno-exceptions',
  '-fno-strict-aliasing', '-Wall', '-Wextra', '-Wshadow', '-Wno-unknown-pragmas', '-Wno-maybe-uninitialized',
  '-I', meson.project_source_root() / 'lib', '-include', meson.current_source_dir() / 'device_code.h']
if get_option('werror')
  kernel_compiler += '-Werror'
endif

emulator_sources = files('devices.c', 'graphs.c', 'memory.c', 'streams.c', 'threads.c', 'work.c')
foreach name, recipe : module_recipes
  emulator_sources += custom_target(name + '.o',
    input: recipe[0],
    output: name + '.o',
    depfile: name + '.d',
    command: kernel_compiler + recipe[1] + ['-MD', '-MF', '@DEPFILE@', '-c', '-o', '@OUTPUT@', '@INPUT@'],
  )
endforeach

# The project's only language is C, so the C++ compiler is called by hand, as nvcc is.
cxx = find_program('c++')
kernel_flags = ['-x', 'c++', '-std=c++17', '-ffp-contract=off', '-fPIC', '-fno-exceptions',
  '-fno-strict-aliasing', '-Wall', '-Wextra', '-Wshadow', '-Wno-unknown-pragmas', '-Wno-maybe-uninitialized',
  '-I', meson.project_source_root() / 'lib']
if get_option('werror')
  kernel_flags += '-Werror'
endif

emulator_sources = files('devices.c', 'entry_points.c', 'graphs.c', 'memory.c', 'modules.c', 'streams.c', 'threads.c', 'work.c')
emulated_kernels = []
reused_kernels = []
foreach name, recipe : module_recipes
  if reused_build != ''
    reused_kernels += files(reused_build / 'tests/emulator' / name + '.o')
    continue
  endif
  emulated_kernels += custom_target(name + '.o',
    input: recipe[0],
    output: name + '.o',
    depfile: name + '.d',
    command: [cxx] + kernel_flags + recipe[1] + ['-O1', '-include', meson.current_source_dir() / 'device_code.h',
      '-MD', '-MF', '@DEPFILE@', '-c', '-o', '@OUTPUT@', '@INPUT@'],
  )
endforeach

# Reading this header is most of the work of building a generated kernel, so it is compiled once.
prelude = configure_file(input: 'device_code.h', output: 'prelude.h', copy: true)
kernel_flags += ['-w', '-iquote', meson.current_source_dir()]
# A card faults on a misaligned access, and the host would let it pass.
kernel_flags += ['-fsanitize=alignment', '-fsanitize-undefined-trap-on-error']
compiled_prelude = custom_target('prelude.h.gch',
  input: prelude,
  output: 'prelude.h.gch',
  depfile: 'prelude.d',
  command: [cxx] + kernel_flags + ['-x', 'c++-header', '-c', '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'],
)

words = []
foreach word : kernel_flags + ['-include', meson.current_build_dir() / 'prelude.h']
  words += '"' + word + '"'
endforeach
configure_file(output: 'emulator_build.h', configuration: {
  'KERNEL_COMPILER': '"@0@", @1@'.format(cxx.full_path(), ', '.join(words)),
  'BUILD_FOLDER': '"' + meson.current_build_dir() + '"',
})
# Tests link this in place of cudart, and export its symbols for generated kernels and the stand-in.
emulator_dep = declare_dependency(
  link_whole: static_library('emulator', emulator_sources, emulated_kernels, objects: reused_kernels, dependencies: cuda_include_dep,
    override_options: ['b_sanitize=none', 'b_coverage=false']), # it switches stacks by hand
  dependencies: [cuda_include_dep, math_dep, threads_dep, cc.find_library('dl')],
)

# The helper process loads it, and has no sanitizer's runtime.
stand_in_nvrtc = shared_module('nvrtc-stand-in', 'nvrtc.c', link_depends: compiled_prelude, dependencies: cuda_include_dep,
  c_args: cc.get_supported_arguments('-fno-sanitize=all'), override_options: ['b_sanitize=none', 'b_coverage=false'])
with_stand_in = {'GV_NVRTC': stand_in_nvrtc.full_path()}

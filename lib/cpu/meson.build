sources += files(
  'backend.c', 'band.c', 'block.c', 'blocking.c', 'host.c', 'instruction_set.c', 'lines.c', 'private_targets.c',
  'reuse.c', 'scan.c', 'sweep.c', 'tasks.c',
)

instruction_sets = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-mavx2', '-mfma', '-mtune=haswell'],
    'avx512': ['-mavx512f', '-mavx512dq', '-mavx512bw', '-mavx512vl', '-mfma', '-mprefer-vector-width=512'],
  }
endif

# glibc has had vector math since 2.22, and most of these since 2.35. The rest fall back to libm.
libmvec_dep = cc.find_library('mvec', required: false)
libmvec_functions = ''
if libmvec_dep.found() and host_machine.cpu_family() == 'x86_64'
  foreach arguments, names : {
    'v': 'acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 log log10 log1p log2 sin sinh tan tanh',
    'vv': 'atan2 hypot pow',
  }
    foreach name : names.split()
      if cc.has_function('_ZGVeN16@0@_@1@f'.format(arguments, name), dependencies: [libmvec_dep, math_dep])
        libmvec_functions += 'X(@0@, @1@) '.format(name, arguments)
      endif
    endforeach
  endforeach
  library_deps += libmvec_dep
  static_link_flags = ['-lmvec'] + static_link_flags
endif
config.set('GVI_LIBMVEC_FUNCTIONS(X)', libmvec_functions)

cpu_loops = []
foreach name, flags : instruction_sets
  cpu_loops += static_library('loops_' + name,
    'division_loops.c', 'index_loops.c', 'libmvec_loops.c', 'memory_loops.c', 'op_loops.c', 'random_loops.c',
    'reduce_loops.c', 'scan_loops.c',
    c_args: library_args + flags + ['-DGVI_ISA=' + name],
    gnu_symbol_visibility: 'hidden',
    include_directories: private_include,
    pic: true,
  )
endforeach

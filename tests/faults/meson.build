wrapping = []
foreach name : 'aligned_alloc calloc free malloc newlocale posix_memalign pthread_create realloc strdup tsearch'.split()
  wrapping += '-Wl,--wrap=' + name
endforeach
faults = executable('gpuvec-faults', 'inject.c', 'main.c', 'scenarios.c',
  objects: core_objects,
  dependencies: emulator_dep,
  export_dynamic: true,
  include_directories: private_include,
  link_args: wrapping,
)
foreach kind : ['allocations', 'cuda', 'nvrtc', 'sticky', 'threads']
  test(kind, faults, args: kind, suite: 'faults', env: with_stand_in, depends: stand_in_nvrtc, timeout: 2400, priority: 1)
endforeach

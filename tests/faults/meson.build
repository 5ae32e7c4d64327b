wrapping = []
foreach name : ['aligned_alloc', 'calloc', 'free', 'malloc', 'newlocale', 'posix_memalign', 'pthread_create', 'realloc',
                'strdup', 'tsearch', '__clone', 'memfd_create', 'recv', 'send', 'socketpair', 'gvi_cache_add',
                'gvi_choose_kernels']
  wrapping += '-Wl,--wrap=' + name
endforeach
faults = executable('gpuvec-faults', 'calls.c', 'fixture.c', 'inject.c', 'main.c', 'programs.c', 'replays.c',
  objects: core_objects,
  dependencies: emulator_dep,
  export_dynamic: true,
  include_directories: private_include,
  link_args: wrapping,
)
# Each kind of fault, with the scenario that stands for the whole sweep in a quick run.
foreach kind, sample : {
  'allocations': 'named_ops',
  'crashes': 'background',
  'cuda': 'named_ops',
  'nvrtc': 'background',
  'processes': 'background',
  'sticky': 'streams',
  'threads': 'threads',
}
  test(kind, faults, args: [kind, sample], suite: 'faults', env: with_stand_in, depends: stand_in_nvrtc, timeout: 600)
  test(kind, faults, args: kind, suite: 'sweep', env: with_stand_in, depends: stand_in_nvrtc, timeout: 2400, priority: 1)
endforeach

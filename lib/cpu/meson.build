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

# A fuzzer learns nothing from these loops, and its probes would make them several times slower.
without_probes = '-fsanitize=fuzzer-no-link' in get_option('c_args') ? ['-fno-sanitize=fuzzer-no-link'] : []

cpu_loops = []
foreach name, flags : instruction_sets
  cpu_loops += static_library('loops_' + name,
    'division_loops.c', 'index_loops.c', 'math_loops.c', 'memory_loops.c', 'op_loops.c', 'random_loops.c',
    'reduce_loops.c', 'scan_loops.c',
    c_args: library_args + flags + without_probes + ['-DGVI_ISA=' + name],
    gnu_symbol_visibility: 'hidden',
    include_directories: private_include,
    pic: true,
  )
endforeach

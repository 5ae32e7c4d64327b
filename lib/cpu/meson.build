sources += files('block.c', 'cpu.c', 'host.c', 'instruction_set.c', 'run.c')

instruction_sets = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-mavx2', '-mfma', '-mtune=haswell'],
    'avx512': ['-mavx512f', '-mavx512dq', '-mavx512bw', '-mavx512vl', '-mfma', '-mprefer-vector-width=512'],
  }
endif

cpu_loops = []
foreach name, flags : instruction_sets
  cpu_loops += static_library('loops_' + name, 'loops.c',
    c_args: library_args + flags + ['-DGVI_ISA=' + name, '-DGVI_ISA_NAME="@0@"'.format(name)],
    gnu_symbol_visibility: 'hidden',
    include_directories: private_include,
    pic: true,
  )
endforeach

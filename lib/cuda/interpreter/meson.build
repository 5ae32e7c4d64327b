sources += files('assembler.c', 'axes.c', 'grid.c', 'hoisting.c', 'interpreter.c', 'launches.c', 'scans.c')

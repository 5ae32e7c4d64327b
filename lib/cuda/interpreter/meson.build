sources += files('assembler.c', 'axes.c', 'grid.c', 'interpreter.c')

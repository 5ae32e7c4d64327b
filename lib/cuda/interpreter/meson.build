sources += files('assembler.c', 'interpreter.c')

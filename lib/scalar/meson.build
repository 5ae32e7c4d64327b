sources += files('dtype.c', 'op.c')

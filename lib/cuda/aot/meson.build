sources += files('direct.c', 'lookup.c')

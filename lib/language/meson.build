sources += files('advice.c', 'bitcast.c', 'calls.c', 'carried_names.c', 'compile.c', 'creation.c',
                 'diagnostics.c', 'expression_parser.c', 'functions.c', 'index_arrays.c', 'lexer.c',
                 'loops.c', 'manipulation.c', 'names.c', 'number.c', 'parser.c', 'reductions.c', 'scans.c',
                 'scope.c', 'segments.c', 'shapes.c', 'subscripts.c', 'targets.c', 'typing.c', 'words.c', )

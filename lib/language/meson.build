sources += files(
  'advice.c',
  'calls.c',
  'compile.c',
  'diagnostics.c',
  'functions.c',
  'lexer.c',
  'number.c',
  'parser.c',
  'scope.c',
  'typing.c',
)

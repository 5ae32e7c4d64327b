sources += files(
  'advice.c',
  'diagnostics.c',
  'functions.c',
  'lexer.c',
  'number.c',
  'parser.c',
  'scope.c',
  'typing.c',
)

sources += files(
  'call.c',
  'overlap.c',
  'progress.c',
  'saved_call.c',
  'shapes.c',
  'view.c',
)

sources += files(
  'call.c',
  'overlap.c',
  'progress.c',
  'saved_call.c',
  'view.c',
)

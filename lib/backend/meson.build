sources += files(
  'call.c',
  'fused_calls.c',
  'loops.c',
  'overlap.c',
  'progress.c',
  'saved_call.c',
  'shapes.c',
  'view.c',
)

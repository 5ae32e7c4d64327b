sources += files(
  'copy.c',
  'ordering.c',
  'plan.c',
  'recording.c',
  'storage.c',
  'submit.c',
  'transfer.c',
)

sources += files(
  'allocator.c',
  'capture.c',
  'device.c',
  'diagnosis.c',
  'entry_points.c',
  'mailbox.c',
  'modules.c',
  'pending_frees.c',
  'queue.c',
  'scratch.c',
)

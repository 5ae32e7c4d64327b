sources += files(
  'convert.c',
  'graph.c',
  'overlap.c',
  'pass_writer.c',
  'program.c',
  'progress.c',
  'run.c',
  'saved_call.c',
  'schedule.c',
  'statistics.c',
  'timetable.c',
)

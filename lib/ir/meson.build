sources += files(
  'convert.c',
  'graph.c',
  'lower.c',
  'named_programs.c',
  'pass_writer.c',
  'program.c',
  'schedule.c',
  'statistics.c',
)

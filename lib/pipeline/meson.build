core_sources += files(
  'call.c',
  'history.c',
  'pipeline.c',
  'print.c',
  'report.c',
  'threads.c',
  'topology.c',
)

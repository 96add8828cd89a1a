core_sources += files(
  'call.c',
  'history.c',
  'pipeline.c',
  'print.c',
  'summary.c',
  'threads.c',
  'topology.c',
)

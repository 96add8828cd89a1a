core_sources += files(
  'call.c',
  'describe.c',
  'events.c',
  'history.c',
  'logbook.c',
  'pipeline.c',
  'print.c',
  'summary.c',
  'threads.c',
  'topology.c',
)

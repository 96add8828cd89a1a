core_sources += files(
  'change.c',
  'graph.c',
  'lock.c',
  'record.c',
  'spans.c',
  'timeline.c',
)

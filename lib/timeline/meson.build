core_sources += files(
  'change.c',
  'graph.c',
  'index.c',
  'lock.c',
  'queue.c',
  'record.c',
  'spans.c',
  'timeline.c',
  'writer.c',
)

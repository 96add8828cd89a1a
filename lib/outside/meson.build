core_sources += files(
  'cards.c',
  'events.c',
  'layout.c',
  'process.c',
  'runs.c',
  'source.c',
  'stats.c',
)

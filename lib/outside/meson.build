core_sources += files(
  'cards.c',
  'events.c',
  'runs.c',
  'source.c',
  'stats.c',
)

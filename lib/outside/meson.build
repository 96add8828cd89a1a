core_sources += files(
  'cards.c',
  'events.c',
  'layout.c',
  'runs.c',
  'source.c',
  'stats.c',
)

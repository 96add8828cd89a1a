core_sources += files(
  'catalog.c',
  'flat.c',
  'key.c',
  'options.c',
  'snapshot.c',
  'tally.c',
)

core_sources += files(
  'clock.c',
  'descriptor.c',
  'fork.c',
)

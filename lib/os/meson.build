core_sources += files(
  'clock.c',
)

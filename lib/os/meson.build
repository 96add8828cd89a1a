core_sources += files(
  'clock.c',
  'descriptor.c',
  'fence.c',
  'fork.c',
  'memory.c',
)

core_sources += files(
  'bus.c',
  'clock.c',
  'descriptor.c',
  'fence.c',
  'fork.c',
  'growing_file.c',
  'memory.c',
  'proc.c',
  'system.c',
  'usage.c',
)

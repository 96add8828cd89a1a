core_sources += files(
  'avg.c',
  'counter.c',
  'detailed.c',
  'gauge.c',
  'histogram.c',
  'kinds.c',
  'region.c',
  'stddev.c',
  'timer.c',
)

core_sources += files(
  'avg.c',
  'counter.c',
  'detailed.c',
  'gauge.c',
  'histogram.c',
  'kinds.c',
  'record.c',
  'region.c',
  'stddev.c',
  'timer.c',
)

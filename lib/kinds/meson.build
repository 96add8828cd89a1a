core_sources += files(
  'avg.c',
  'counter.c',
  'detailed.c',
  'exemplar.c',
  'gauge.c',
  'histogram.c',
  'process.c',
  'real.c',
  'record.c',
  'region.c',
  'stddev.c',
  'watch.c',
)

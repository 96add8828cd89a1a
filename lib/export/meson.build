core_sources += files(
  'csv.c',
  'json.c',
  'number.c',
  'output.c',
  'page.c',
  'prometheus.c',
  'series.c',
  'statsd.c',
  'table.c',
  'text.c',
  'units.c',
  'write.c',
)

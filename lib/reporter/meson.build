core_sources += files(
  'environment.c',
  'file.c',
  'lines.c',
  'reporter.c',
  'sink.c',
  'trace_log.c',
  'udp.c',
)

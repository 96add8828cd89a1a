core_sources += files(
  'environment.c',
  'file.c',
  'fork.c',
  'lines.c',
  'reporter.c',
  'sink.c',
  'trace_log.c',
  'udp.c',
)

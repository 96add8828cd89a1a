cli_sources += files(
  'arguments.c',
  'clock.c',
  'figure.c',
  'cpu_time.c',
  'gauges.c',
  'live_files.c',
  'message.c',
  'operand.c',
  'order.c',
  'output.c',
  'total.c',
)

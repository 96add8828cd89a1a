cli_sources += files(
  'arguments.c',
  'copy.c',
  'figure.c',
  'filter.c',
  'gauges.c',
  'history.c',
  'input.c',
  'message.c',
  'order.c',
  'total.c',
)

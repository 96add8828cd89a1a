cli_sources += files(
  'arguments.c',
  'copy.c',
  'figure.c',
  'filter.c',
  'gauges.c',
  'history.c',
  'message.c',
  'operand.c',
  'order.c',
  'output.c',
  'total.c',
)

cli_sources += files(
  'arguments.c',
  'figure.c',
  'gauges.c',
  'history.c',
  'message.c',
  'operand.c',
  'order.c',
  'output.c',
  'total.c',
)

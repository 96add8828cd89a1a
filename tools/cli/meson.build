cli_sources = files(
  'archive.c',
  'arguments.c',
  'directory.c',
  'figure.c',
  'filter.c',
  'gauges.c',
  'input.c',
  'main.c',
  'message.c',
  'order.c',
  'show.c',
  'total.c',
  'workers.c',
)
cli_deps = [statreg_load_static_dep, statreg_http_static_dep, math_dep]

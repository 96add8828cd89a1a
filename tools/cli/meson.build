cli_sources = files(
  'archive.c',
  'arguments.c',
  'change.c',
  'change_table.c',
  'copy.c',
  'diff.c',
  'directory.c',
  'figure.c',
  'filter.c',
  'gauges.c',
  'history.c',
  'input.c',
  'main.c',
  'merge.c',
  'message.c',
  'order.c',
  'serve.c',
  'show.c',
  'total.c',
  'workers.c',
)
cli_deps = [statreg_load_static_dep, statreg_http_static_dep, math_dep]

subdir('report')
subdir('top')

cli_sources += files(
  'change.c',
  'change_table.c',
  'diff.c',
  'input.c',
  'merge.c',
  'report.c',
  'serve.c',
  'show.c',
  'top.c',
)

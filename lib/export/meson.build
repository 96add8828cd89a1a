core_sources += files(
  'json.c',
  'number.c',
  'output.c',
  'table.c',
  'text.c',
  'units.c',
  'write.c',
)

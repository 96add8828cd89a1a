core_sources += files(
  'array.c',
  'error.c',
  'hash.c',
  'text.c',
  'wide.c',
)

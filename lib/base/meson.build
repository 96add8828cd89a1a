core_sources += files(
  'array.c',
  'error.c',
  'hash.c',
  'pattern.c',
  'text.c',
  'version.c',
  'wide.c',
)

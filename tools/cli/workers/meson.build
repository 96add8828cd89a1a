cli_sources += files(
  'archive.c',
  'directory.c',
  'workers.c',
)

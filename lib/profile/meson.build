core_sources += files(
  'metadata.c',
  'node.c',
  'scope.c',
  'tangle.c',
)

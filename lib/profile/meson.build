core_sources += files(
  'metadata.c',
  'node.c',
  'region.c',
  'scope.c',
  'tangle.c',
)

core_sources += files(
  'fiber.c',
  'frame.c',
  'metadata.c',
  'node.c',
  'region.c',
  'scope.c',
  'spans.c',
  'tangle.c',
)

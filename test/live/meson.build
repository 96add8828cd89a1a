test(
  'kills',
  executable('kills', 'kills.c', dependencies: test_deps),
  suite: ['live', 'slow'],
  timeout: 300,
)

core_sources += files(
  'bank.c',
  'block.c',
  'cells.c',
  'epoch.c',
  'lane.c',
)

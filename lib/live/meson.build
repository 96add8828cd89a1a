core_sources += files(
  'card.c',
  'file.c',
  'heap.c',
)

core_sources += files(
  'capture.c',
  'names.c',
  'recorder.c',
  'ring.c',
)

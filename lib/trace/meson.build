core_sources += files(
  'capture.c',
  'device.c',
  'names.c',
  'recorder.c',
  'ring.c',
)

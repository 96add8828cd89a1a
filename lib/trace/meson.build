core_sources += files(
  'capture.c',
  'chrome.c',
  'device.c',
  'names.c',
  'recorder.c',
  'ring.c',
)

core_sources += files(
  'arguments.c',
  'capture.c',
  'chrome.c',
  'device.c',
  'hold.c',
  'names.c',
  'open_spans.c',
  'recorder.c',
  'ring.c',
)

test('exposition-page', executable('test-page', 'page.c', dependencies: test_deps))
test('exposition-series', executable('test-series', 'series.c', dependencies: test_deps))

test(
  'exposition-parsers',
  format_python,
  args: [
    files('test_parsers.py'),
    format_fixture,
    executable('exposition-keys', 'keys.c', dependencies: statreg_dep),
  ],
  suite: 'tools',
  timeout: 120,
)

test(
  'exposition-protobuf',
  format_python,
  args: [
    files('test_protobuf.py'),
    executable('exposition-served', 'served.c', dependencies: statreg_http_dep),
  ],
  suite: 'tools',
  timeout: 240,
)

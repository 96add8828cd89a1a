report_deps = test_deps + declare_dependency(include_directories: include_directories('../host'))

foreach name : ['reporter', 'sinks']
  test(
    'report-' + name,
    executable('test-' + name, name + '.c', dependencies: report_deps),
    timeout: 120,
  )
endforeach

# Its children start threads, which ThreadSanitizer forbids.
test(
  'report-fork',
  executable('test-report-fork', 'fork.c', dependencies: report_deps),
  suite: 'tools',
  timeout: 240,
)

test(
  'report-statsd',
  format_python,
  args: [
    files('test_statsd.py'),
    executable('report-fixture', 'fixture.c', dependencies: statreg_dep),
  ],
  suite: 'tools',
  timeout: 240,
)

reporter_deps = test_deps + declare_dependency(include_directories: include_directories('../host'))

foreach name : ['reporter', 'sinks']
  test(
    'reporter-' + name,
    executable('test-' + name, name + '.c', dependencies: reporter_deps),
    timeout: 120,
  )
endforeach

# Its children start threads, which ThreadSanitizer forbids.
test(
  'reporter-fork',
  executable('test-reporter-fork', 'fork.c', dependencies: reporter_deps),
  suite: 'tools',
  timeout: 240,
)

test(
  'reporter-statsd',
  format_python,
  args: [
    files('test_statsd.py'),
    executable('reporter-fixture', 'fixture.c', dependencies: statreg_dep),
  ],
  suite: 'tools',
  timeout: 240,
)

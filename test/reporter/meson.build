reporter_deps = test_deps + declare_dependency(include_directories: include_directories('../host'))

foreach name : ['reporter', 'sinks']
  test(
    'reporter-' + name,
    executable('test-' + name, name + '.c', dependencies: reporter_deps),
    timeout: 120,
  )
endforeach

foreach name, suites : {'files': [], 'streams': ['slow'], 'names': ['slow']}
  test(
    'reporter-' + name,
    executable('test-reporter-' + name, name + '.c', dependencies: reporter_deps),
    suite: suites,
    timeout: 120,
  )
endforeach

# Their children start threads, which ThreadSanitizer forbids.
foreach name : ['fork', 'daemons']
  test(
    'reporter-' + name,
    executable('test-reporter-' + name, name + '.c', dependencies: reporter_deps),
    suite: 'tools',
    timeout: 240,
  )
endforeach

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

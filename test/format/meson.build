foreach name : ['statsd', 'table', 'unknown', 'write']
  test('format-' + name, executable('test-' + name, name + '.c', dependencies: test_deps))
endforeach

format_python = find_program('/usr/bin/python3', 'python3')
format_fixture = executable('format-fixture', 'fixture.c', dependencies: statreg_dep)

foreach name, program : {'json': format_fixture, 'scan': scan_example}
  test(
    'format-' + name,
    format_python,
    args: [files('test_' + name + '.py'), program],
    suite: name == 'json' ? 'slow' : [], # It compiles a locale.
    timeout: 120,
  )
endforeach

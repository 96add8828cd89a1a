foreach name : ['table', 'write']
  test('format-' + name, executable('test-' + name, name + '.c', dependencies: test_deps))
endforeach

format_python = find_program('/usr/bin/python3', 'python3')
format_fixture = executable('format-fixture', 'fixture.c', dependencies: statreg_dep)

# Python starts these programs itself, which suits a sanitizer build but not a cross build.
format_suites = meson.is_cross_build() ? ['tools'] : []

foreach name, program : {'json': format_fixture, 'scan': scan_example}
  test(
    'format-' + name,
    format_python,
    args: [files('test_' + name + '.py'), program],
    suite: format_suites,
    timeout: 120,
  )
endforeach

test('tree-views', executable('test-views', 'views.c', dependencies: test_deps))

test(
  'tree-outputs',
  format_python,
  args: [
    files('test_outputs.py'),
    executable('tree-script', 'script.c', dependencies: statreg_dep),
  ],
  suite: 'tools',
  timeout: 120,
)

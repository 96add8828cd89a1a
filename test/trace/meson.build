trace_deps = reporter_deps + declare_dependency(include_directories: include_directories('../reporter'))
trace_fixture = executable('trace-fixture', 'fixture.c', dependencies: trace_deps)

foreach name : ['recorder', 'races', 'open', 'log']
  test(
    'trace-' + name,
    executable('test-trace-' + name, name + '.c', dependencies: trace_deps),
    timeout: 120,
  )
endforeach

test(
  'trace-out-of-memory',
  executable(
    'test-trace-out-of-memory',
    '../fault/starve.c',
    'starved.c',
    include_directories: '../fault',
    dependencies: [any_stat_dep, wrapped_allocator_dep],
  ),
  suite: 'fault',
  timeout: 120,
)

test(
  'trace-viewer',
  format_python,
  args: [files('test_viewer.py'), trace_fixture],
  env: {'PYTHONPATH': meson.current_source_dir() / '../support', 'PYTHONDONTWRITEBYTECODE': '1'},
  suite: 'tools',
  timeout: 400,
)

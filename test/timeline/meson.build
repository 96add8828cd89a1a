foreach name : ['records', 'threads']
  test(
    'timeline-' + name,
    executable('timeline-' + name, name + '.c', dependencies: test_deps),
    suite: 'timeline',
    timeout: 120,
  )
endforeach

test(
  'timeline-out_of_memory',
  executable(
    'timeline-out_of_memory',
    '../fault/starve.c',
    'starved.c',
    dependencies: [any_stat_dep, wrapped_allocator_dep],
  ),
  suite: 'timeline',
  timeout: 120,
)

test(
  'timeline-limits',
  executable(
    'timeline-limits',
    'limits.c',
    dependencies: [test_static_deps, wrapped_allocator_dep],
    link_args: '-Wl,--wrap=srg_hash',
  ),
  suite: 'timeline',
  timeout: 120,
)

test(
  'timeline-races',
  executable('timeline-races', 'races.c', dependencies: test_static_deps),
  suite: ['timeline', 'slow'],
  timeout: 120,
)

test(
  'timeline-files',
  format_python,
  args: [
    files('test_files.py'),
    executable('timeline-fixture', 'fixture.c', dependencies: reporter_deps),
    layers_example,
  ],
  env: {'PYTHONPATH': meson.current_source_dir() / '../support', 'PYTHONDONTWRITEBYTECODE': '1'},
  suite: 'tools',
  timeout: 400,
)

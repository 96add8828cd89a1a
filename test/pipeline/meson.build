foreach name : ['concurrency', 'latency', 'topology']
  test(
    'pipeline-' + name,
    executable(name, name + '.c', dependencies: test_deps),
    suite: 'pipeline',
    timeout: 120,
  )
endforeach

test(
  'pipeline-out_of_memory',
  executable(
    'out_of_memory',
    'out_of_memory.c',
    '../fault/starve.c',
    include_directories: '../fault',
    dependencies: [any_stat_dep, wrapped_allocator_dep],
  ),
  suite: ['pipeline', 'fault', 'sequential'],
  timeout: 120,
)

test(
  'pipeline-gzip',
  format_python,
  args: [files('test_gzip.py'), pipeline_example],
  suite: ['pipeline', 'slow'],
  timeout: 120,
)

test(
  'pipeline-viewer',
  format_python,
  args: [
    files('test_viewer.py'),
    pipeline_example,
    executable('fixture', 'fixture.c', dependencies: test_deps),
    executable('frames', 'frames.c', dependencies: test_deps),
  ],
  env: {'PYTHONPATH': meson.current_source_dir() / '../support', 'PYTHONDONTWRITEBYTECODE': '1'},
  suite: 'tools',
  timeout: 400,
)

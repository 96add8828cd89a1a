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

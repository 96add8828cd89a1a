test(
  'out_of_memory',
  executable(
    'out_of_memory',
    'starve.c',
    'scenarios.c',
    dependencies: [any_stat_dep, wrapped_allocator_dep],
  ),
  suite: 'fault',
  timeout: 120,
)

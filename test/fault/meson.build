foreach name, source : {'out_of_memory': 'scenarios.c', 'profile_out_of_memory': 'profile.c'}
  test(
    name,
    executable(name, 'starve.c', source, dependencies: [any_stat_dep, wrapped_allocator_dep]),
    suite: ['fault', 'sequential'],
    timeout: 120,
  )
endforeach

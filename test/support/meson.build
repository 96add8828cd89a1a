support_sources = files('expected.c', 'race.c', 'support.c')
support_include = include_directories('.')
support_dep = declare_dependency(
  link_with: static_library(
    'support',
    support_sources,
    include_directories: public_include,
    dependencies: [cmocka_dep, threads_dep],
  ),
  include_directories: support_include,
  dependencies: [cmocka_dep, math_dep, threads_dep],
)

support_dep = declare_dependency(
  link_with: static_library(
    'support',
    'support.c',
    include_directories: public_include,
    dependencies: [cmocka_dep, threads_dep],
  ),
  include_directories: include_directories('.'),
  dependencies: [cmocka_dep, math_dep, threads_dep],
)

support_sources = files('expected.c', 'race.c', 'support.c')
support_include = include_directories('.')
support_dep = declare_dependency(
  link_with: static_library(
    'support',
    support_sources,
    include_directories: public_include,
    dependencies: [cmocka_dep, threads_dep],
    c_args: get_option('b_sanitize') == 'none' ? [] : '-DSANITIZED',
    # A race's replay is most of the time of the tests that have one.
    override_options: get_option('optimization') == '0' ? ['optimization=1'] : [],
  ),
  include_directories: support_include,
  dependencies: [cmocka_dep, math_dep, threads_dep],
)

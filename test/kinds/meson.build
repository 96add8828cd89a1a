foreach name, deps : {
  'expiry': metered_dep,
  'exemplar': test_deps,
  'family': test_static_deps, # it holds the library's locks
  'filter': test_deps,
  'gauge': test_deps,
  'histogram': test_deps,
  'histogram_memory': [test_static_deps, declare_dependency(link_args: '-Wl,--wrap=srg_pool_take')],
  'real': test_deps,
  'ratio': test_deps,
  'value': test_deps,
  'watch': test_deps,
}
  test(name, executable(name, name + '.c', dependencies: deps), suite: 'kinds', timeout: 120)
endforeach

test(
  'totals',
  executable('totals', 'totals.c', dependencies: test_deps),
  env: emulated ? {'EMULATED': '1'} : {},
  suite: 'kinds',
  timeout: 120,
)

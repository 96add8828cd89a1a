foreach name, deps : {
  'family': test_static_deps, # it holds the library's locks
  'filter': test_deps,
  'gauge': test_deps,
  'histogram': test_deps,
  'histogram_memory': [metered_dep, declare_dependency(include_directories: '../host')],
  'watch': test_deps,
}
  test(name, executable(name, name + '.c', dependencies: deps), suite: 'kinds', timeout: 120)
endforeach

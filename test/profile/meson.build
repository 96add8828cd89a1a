scoped_plugin = shared_module('scoped_plugin', 'plugin.c', dependencies: statreg_dep)

foreach name : ['intervals', 'metadata', 'regions', 'scopes', 'tangles']
  test(
    'profile-' + name,
    executable(name, name + '.c', dependencies: [test_deps, cc.find_library('dl')]),
    args: name == 'scopes' ? scoped_plugin : [],
    suite: 'profile',
    timeout: 120,
  )
endforeach

scoped_plugin = shared_module('scoped_plugin', 'plugin.c', dependencies: statreg_dep)

# musl has no ucontext, and the sanitizers do not follow it.
fiber_args = []
if not sanitized and cc.has_function('swapcontext')
  fiber_args += '-DHAVE_SWAPCONTEXT'
endif

foreach name : ['frames', 'intervals', 'metadata', 'regions', 'scopes', 'tangles']
  test(
    'profile-' + name,
    executable(
      name,
      name + '.c',
      c_args: name == 'frames' ? fiber_args : [],
      dependencies: [test_deps, cc.find_library('dl')],
    ),
    args: name == 'scopes' ? scoped_plugin : [],
    suite: 'profile',
    timeout: 120,
  )
endforeach

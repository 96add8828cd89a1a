if not statreg_http_dep.found()
  subdir_done()
endif

http_client = static_library('http-client', 'client.c', dependencies: [test_deps, statreg_http_dep])
foreach name, libraries : {'pages': statreg_http_static_dep, 'limits': statreg_http_dep}
  test(
    'http-' + name,
    executable(
      'test-http-' + name,
      name + '.c',
      objects: http_client.extract_all_objects(recursive: false),
      dependencies: [support_dep, libraries],
    ),
    timeout: 120,
  )
endforeach

# An abandoned daemon is a leak, and a child starts a thread: sanitizers forbid both.
test(
  'http-daemons',
  executable(
    'test-http-daemons',
    'daemons.c',
    objects: http_client.extract_all_objects(recursive: false),
    dependencies: [support_dep, statreg_http_dep],
  ),
  suite: 'tools',
  timeout: 120,
)

test(
  'http-example',
  find_program('/usr/bin/python3', 'python3'),
  args: [files('test_server.py'), server_example],
  suite: 'tools',
  timeout: 240,
)

if not microhttpd_dep.found()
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

test(
  'http-example',
  find_program('/usr/bin/python3', 'python3'),
  args: [files('test_server.py'), server_example],
  suite: 'tools',
  timeout: 240,
)

live_support = static_library('live-support', 'example.c', 'writers.c', dependencies: test_deps)
live_objects = live_support.extract_all_objects(recursive: false)

foreach name, suite : {'damage': [], 'figures': [], 'kills': 'slow', 'processes': []}
  test(
    'live-' + name,
    executable(name, name + '.c', c_args: host_args, objects: live_objects, dependencies: test_deps),
    env: {'EXAMPLE': meson.current_source_dir() / 'version1.txt'},
    suite: ['live', suite],
    timeout: 300,
  )
endforeach

executable('make-live-example', 'make_example.c', objects: live_objects, dependencies: test_deps)

# An emulated program cannot start another.
if not emulated
  test(
    'live-environment',
    executable('environment', 'environment.c', objects: live_objects, dependencies: test_deps),
    args: [
      executable('program-static', 'program.c', dependencies: statreg_static_dep),
      executable('program-shared', 'program.c', dependencies: statreg_dep),
    ],
    suite: ['live', 'sequential'],
  )
endif

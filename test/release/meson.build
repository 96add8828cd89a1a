# Programs that hold a release's inlined code run with today's library. side.h explains the sides.
release_headers = {'released': include_directories('1.0/include'), 'current': public_include}
release_deps = [cmocka_dep, math_dep, threads_dep, cc.find_library('dl')]
release_library = core_libs.get_shared_lib()

# The headers give executables and plugins different code.
release_objects = {}
foreach version, headers : release_headers
  foreach part, sources : {
    'cases': ['main.c', 'probes.c', 'stats.c', 'threads.c', 'times.c', support_sources],
    'side': 'side.c',
    'plugin': 'side.c',
  }
    objects = static_library(
      version + '-' + part,
      sources,
      c_args: '-DSIDE=@0@_side'.format(version),
      include_directories: [headers, support_include],
      dependencies: cmocka_dep,
      pic: part == 'plugin',
    ).extract_all_objects(recursive: false)
    release_objects += {version + '-' + part: objects}
  endforeach
endforeach

# Where two objects define a symbol, the linker keeps the first.
release_programs = {}
release_plugins = {}
foreach name, versions : {
  'released': ['released'],
  'current': ['current'],
  'released-first': ['released', 'current'],
  'current-first': ['current', 'released'],
}
  sides = []
  plugin_sides = []
  foreach version : versions
    sides += release_objects[version + '-side']
    plugin_sides += release_objects[version + '-plugin']
  endforeach
  program = executable(
    name,
    objects: [sides, release_objects[versions[0] + '-cases']],
    link_with: release_library,
    dependencies: release_deps,
  )
  release_programs += {name: program}
  release_plugins += {name: shared_module(name, objects: plugin_sides, link_with: release_library)}
endforeach

release_host = executable(
  'host',
  objects: release_objects['released-cases'],
  link_with: release_library,
  dependencies: release_deps,
)
release_static = executable(
  'static',
  objects: [
    release_objects['released-side'],
    release_objects['current-side'],
    release_objects['released-cases'],
  ],
  dependencies: [statreg_static_dep, release_deps],
)

foreach name, command : {
  'program': [release_programs['released']],
  'recompiled': [release_programs['current']],
  'old-objects-first': [release_programs['released-first']],
  'new-objects-first': [release_programs['current-first']],
  'static': [release_static],
  'plugin': [release_host, release_plugins['released']],
  'plugin-old-objects-first': [release_host, release_plugins['released-first']],
  'plugin-new-objects-first': [release_host, release_plugins['current-first']],
  'old-plugin-in-new-program': [release_programs['current'], release_plugins['released']],
  'new-plugin-in-old-program': [release_programs['released'], release_plugins['current']],
}
  plugins = command.length() > 1 ? command[1] : []
  test('release-' + name, command[0], args: plugins, suite: 'release', timeout: 120)
  if name in ['program', 'old-objects-first', 'new-objects-first', 'old-plugin-in-new-program']
    test(
      'release-probes-' + name,
      find_program('python3'),
      args: [files('test_probes.py'), command],
      suite: ['release', 'tools'],
      timeout: 120,
    )
  endif
endforeach

if is_disabler(statreg_command)
  subdir_done()
endif

release_environment = cli_environment + {'PYTHONPATH': meson.current_source_dir() / '../cli'}
release_stores = []
foreach version, headers : release_headers
  release_stores += executable(
    'store-' + version,
    'store.c',
    include_directories: headers,
    link_with: release_library,
  )
  release_environment += {'STORE_' + version.to_upper(): release_stores[-1].full_path()}
endforeach

foreach name : ['stored', 'options']
  test(
    'release-' + name,
    format_python,
    args: files('test_@0@.py'.format(name)),
    env: release_environment,
    depends: [statreg_command, release_stores],
    suite: ['release', 'sequential'],
    timeout: 240,
  )
endforeach

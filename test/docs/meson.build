docs_libraries = [core_libs.get_shared_lib()]
foreach add_on : add_ons
  docs_libraries += get_variable(add_on + '_shared', [])
endforeach

foreach name : ['code', 'links']
  test(
    'docs-' + name,
    find_program('/usr/bin/python3', 'python3'),
    args: ['-B', files('test_@0@.py'.format(name))],
    env: {
      'STATREG_BUILD': meson.project_build_root(),
      'PYTHONPATH': meson.project_source_root() / 'test/toolchain',
    },
    depends: docs_libraries,
    suite: 'tools',
    timeout: 300,
  )
endforeach

if not is_disabler(statreg_command)
  test(
    'docs-tutorial',
    format_python,
    args: files('test_tutorial.py'),
    env: cli_environment + {
      'STATREG_BUILD': meson.project_build_root(),
      'PYTHONPATH': '@0@/../cli:@0@/../view:@0@/../support'.format(meson.current_source_dir()),
    },
    depends: docs_libraries + statreg_command,
    suite: 'tools',
    timeout: 300,
  )
endif

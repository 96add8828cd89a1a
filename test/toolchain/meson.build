# Unlike test_headers.py, this also runs in sanitizer and cross builds.
test('every-macro', executable('every-macro', 'every_macro.c', dependencies: statreg_dep))

foreach name : ['disabled', 'families', 'flags', 'headers', 'linkers', 'mistakes', 'plugins', 'probes', 'sanitizer', 'targets', 'valgrind']
  test(
    name,
    find_program('python3'),
    args: ['-B', files('test_@0@.py'.format(name))],
    env: {'STATREG_BUILD': meson.project_build_root()},
    depends: [core_libs.get_shared_lib(), core_libs.get_static_lib()],
    suite: 'tools',
    timeout: 300,
  )
endforeach

# Each builds its own copy of the sources, without optimisation, and uses it as another project would.
foreach name : ['install', 'wrap', 'debs']
  test(
    name,
    find_program('python3'),
    args: ['-B', files('test_@0@.py'.format(name))],
    env: {
      'STATREG_BUILD': meson.project_build_root(),
      'STATREG_VERSION': meson.project_version(),
      'PYTHONPATH': meson.project_source_root() / 'test/toolchain',
    },
    suite: 'tools',
    priority: 1,
    timeout: 600,
  )
endforeach

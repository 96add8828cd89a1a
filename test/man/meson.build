test(
  'man-pages',
  find_program('python3'),
  args: ['-B', files('test_pages.py'), docs_libraries],
  env: {
    'STATREG_BUILD': meson.project_build_root(),
    'PYTHONPATH': meson.project_source_root() / 'test/toolchain',
  },
  depends: man_pages,
  suite: 'tools',
  timeout: 120,
)

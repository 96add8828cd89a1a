# A cross file need not name a C++ compiler.
if meson.is_cross_build() or not add_languages('cpp', required: get_option('tests'), native: false)
  subdir_done()
endif

# C++20, for co_await. The script below also builds it as C++17, with the other compiler.
cpp_owners = executable(
  'cpp-owners',
  'owners.cpp',
  cpp_args: ['-DSTATREG_CHECK_HEADERS_', '-Wshadow', '-Wconversion'],
  override_options: ['cpp_std=c++20', 'optimization=0'],
  dependencies: test_deps,
)
test('cpp-owners', cpp_owners, suite: 'slow')

if statreg_http_dep.found()
  test(
    'cpp-compilers',
    find_program('python3'),
    args: ['-B', files('test_compilers.py')],
    env: {
      'STATREG_BUILD': meson.project_build_root(),
      'PYTHONPATH': meson.project_source_root() / 'test/toolchain',
    },
    depends: [core_libs.get_shared_lib(), http_shared],
    suite: 'tools',
    timeout: 300,
  )
endif

# statreg inside another project's build: as one file, and by CMake's FetchContent.
if sanitized
  subdir_done()
endif

# With no include directory or definition of ours, as its users compile it.
amalgamated = static_library(
  'amalgamated',
  amalgamation,
  c_args: ['-U_GNU_SOURCE', '-g0'],
  implicit_include_directories: false,
  dependencies: core_deps,
  build_by_default: false,
)

foreach name, original : core_programs
  program = executable(
    'amalgamated-' + name,
    objects: original.extract_all_objects(recursive: false),
    link_with: amalgamated,
    dependencies: [any_stat_dep, support_dep, core_deps, dl_dep],
    export_dynamic: true,
  )
  test('amalgamated-' + name, program, suite: ['embed', 'slow'], timeout: 300)
endforeach

embed_path = []
foreach folder : ['cli', 'install', 'toolchain', 'view']
  embed_path += meson.project_source_root() / 'test' / folder
endforeach
embed_environment = {
  'STATREG_BUILD': meson.project_build_root(),
  'STATREG_VERSION': meson.project_version(),
  'PYTHONPATH': ':'.join(embed_path),
}

test(
  'amalgamate',
  format_python,
  args: ['-B', files('test_amalgamate.py')],
  env: embed_environment,
  depends: [amalgamated, core_libs.get_static_lib()],
  suite: ['embed', 'tools'],
  timeout: 120,
)

if not is_disabler(statreg_command)
  test(
    'fetch-content',
    format_python,
    args: files('test_fetch_content.py'),
    env: cli_environment + embed_environment,
    depends: cli_programs,
    suite: ['embed', 'tools'],
    priority: 1,
    timeout: 600,
  )
endif

# `tools/check --full` runs every test. Plain `tools/check` has a minute, and only the build packages,
# CMocka and Python's own modules; it builds no add-on and no command. Three suites leave a test out:
#
#   'tools'       It needs another package or program, or a sanitizer build cannot run it.
#                 Left out of the quick, sanitizer and cross runs. Name the package in tools/packages.
#   'slow'        It takes more than a few seconds to build and run, or it needs another package and
#                 yet suits the sanitizers. Left out of the quick run alone.
#   'sequential'  No two of its threads run at once. Left out of the ThreadSanitizer run.
#
# A library that only some tests link is a feature in meson_options.txt, as libseccomp is.

cmocka_dep = dependency('cmocka', required: get_option('tests'))
if not cmocka_dep.found()
  subdir_done()
endif

subdir('support')

test_deps = [support_dep, statreg_dep]
# For tests that call or wrap the library's internal symbols.
test_static_deps = [
  support_dep,
  statreg_static_dep,
  declare_dependency(include_directories: private_include),
]

# The archive is rebuilt whenever a source or a header changes, and so this is too.
amalgamation = custom_target(
  'amalgamation',
  output: 'statreg.c',
  command: [find_program('../tools/amalgamate'), '@OUTDIR@'],
  depends: core_libs.get_static_lib(),
)

subdir('core')
subdir('clock')
subdir('toolchain')
subdir('format')
subdir('host')
subdir('proof')
subdir('fault')
subdir('kinds')
subdir('exposition')
subdir('reporter')
subdir('http')
subdir('profile')
subdir('tree')
subdir('mpi')
subdir('trace')
subdir('live')
subdir('pipeline')
subdir('timeline')
subdir('load')
subdir('cli')
subdir('otlp')
subdir('view')
subdir('release')
subdir('bench')
subdir('rooms')
subdir('install')
subdir('embed')
subdir('docs')
subdir('man')
subdir('cpp')

# A test that needs outside tools, or that a sanitizer build cannot run, goes in the suite 'tools'.
# Sanitizer and cross runs leave that suite out.
# One in which no two threads run at once may join 'sequential', which ThreadSanitizer leaves out.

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

subdir('core')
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
subdir('pipeline')
subdir('timeline')
subdir('load')
subdir('cli')
subdir('view')
subdir('release')
subdir('bench')
subdir('install')
subdir('docs')

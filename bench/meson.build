if not add_languages('cpp', required: get_option('bench'), native: false)
  subdir_done()
endif

# Contenders and rows enrol themselves, and are printed in this order.
bench_sources = files(
  'contenders/statreg.cpp',
  'contenders/caffe2.cpp',
  'contenders/plain.cpp',
  'contenders/cycles.cpp',
  'rows/update.cpp',
  'rows/publish.cpp',
  'rows/export.cpp',
  'rows/lanes.cpp',
  'rows/plugin.cpp',
  'rows/first_update.cpp',
  'rows/tail.cpp',
  'rows/code.cpp',
)
bench_deps = [statreg_dep]

prometheus_cpp_dep = dependency('prometheus-cpp-core', required: false)
if prometheus_cpp_dep.found()
  bench_sources += files('contenders/prometheus.cpp')
  bench_deps += prometheus_cpp_dep
endif

# Where a loop this short falls in a cache line would otherwise affect its time.
aligned_loops = meson.get_compiler('cpp').get_supported_arguments('-falign-loops=64')

if cc.has_function('mallinfo2')
  bench_sources += files('rows/memory.cpp')
endif

sqlite_dep = dependency('sqlite3', required: false)
if sqlite_dep.found()
  bench_sources += files('database.cpp', 'rows/sqlite.cpp')
  bench_deps += sqlite_dep
  if prometheus_cpp_dep.found()
    bench_sources += files('contenders/prometheus_sqlite.cpp')
  endif
endif

bench_plugin = shared_module(
  'statreg-bench-plugin',
  files('contenders/statreg.cpp', 'plugin.cpp', 'script.cpp'),
  name_prefix: '',
  cpp_args: aligned_loops,
  dependencies: statreg_dep,
  gnu_symbol_visibility: 'hidden',
  override_options: 'cpp_std=c++20',
)

statreg_bench = executable(
  'statreg-bench',
  bench_sources,
  files('goals.cpp', 'main.cpp', 'process.cpp', 'report.cpp', 'script.cpp', 'soak.cpp',
        'trial.cpp'),
  cpp_args: aligned_loops,
  dependencies: [bench_deps, cc.find_library('dl', required: false)],
  link_depends: bench_plugin,
  override_options: 'cpp_std=c++20',
)

test('bench-totals', statreg_bench, args: ['--quick'], suite: 'bench', timeout: 120)
test('bench-soak', statreg_bench, args: ['--soak', '1'], suite: 'bench', timeout: 120)

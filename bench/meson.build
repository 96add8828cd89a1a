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
)
bench_deps = [statreg_dep]

prometheus_cpp_dep = dependency('prometheus-cpp-core', required: false)
if prometheus_cpp_dep.found()
  bench_sources += files('contenders/prometheus.cpp')
  bench_deps += prometheus_cpp_dep
endif

statreg_bench = executable(
  'statreg-bench',
  bench_sources,
  files('goals.cpp', 'main.cpp', 'report.cpp', 'script.cpp', 'soak.cpp', 'trial.cpp'),
  # Where a loop this short falls in a cache line would otherwise affect its time.
  cpp_args: meson.get_compiler('cpp').get_supported_arguments('-falign-loops=64'),
  dependencies: bench_deps,
  override_options: 'cpp_std=c++20',
)

test('bench-totals', statreg_bench, args: ['--quick'], suite: 'bench', timeout: 120)
test('bench-soak', statreg_bench, args: ['--soak', '1'], suite: 'bench', timeout: 120)

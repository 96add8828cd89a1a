if not add_languages('cpp', required: get_option('bench'), native: false)
  subdir_done()
endif

# Contenders and rows enrol themselves, and are printed in this order.
bench_sources = files(
  'contenders/statreg.cpp',
  'contenders/plain.cpp',
  'rows/update.cpp',
  'rows/publish.cpp',
  'rows/export.cpp',
  'rows/lanes.cpp',
  'rows/plugin.cpp',
  'rows/first_update.cpp',
  'rows/tail.cpp',
  'rows/code.cpp',
)
bench_deps = [cc.find_library('dl', required: false)]
peer_sources = files('contenders/caffe2.cpp', 'contenders/cycles.cpp')
peer_deps = []

prometheus_cpp_dep = dependency('prometheus-cpp-core', required: false)
if prometheus_cpp_dep.found()
  peer_sources += files('contenders/prometheus.cpp')
  peer_deps += prometheus_cpp_dep
endif

tbb_dep = dependency('tbb', required: false)
if tbb_dep.found()
  peer_sources += files('contenders/tbb.cpp')
  peer_deps += tbb_dep
endif

# Where a loop this short falls in a cache line would otherwise affect its time.
aligned_loops = meson.get_compiler('cpp').get_supported_arguments('-falign-loops=64')

# A library of their own keeps these peers' headers and flags from every other contender.
peers = get_option('bench_peers')
if peers != ''
  if not import('fs').is_absolute(peers)
    error('bench_peers must be an absolute path, not', peers)
  endif
  peer_libs = []
  # They need the libstdc++ that they came with, which is newer than the system's.
  foreach name : ['folly', 'glog', 'fmt', 'opentelemetry_metrics', 'opentelemetry_resources',
                  'opentelemetry_common', 'hdr_histogram', 'stdc++']
    peer_libs += peers / 'lib' / 'lib@0@.so'.format(name)
    if not import('fs').exists(peer_libs[-1])
      error(peer_libs[-1], 'is missing; run tools/peers', peers)
    endif
  endforeach
  peer_deps += declare_dependency(
    link_whole: static_library(
      'peers',
      files('contenders/folly.cpp', 'contenders/opentelemetry.cpp', 'contenders/hdr.cpp'),
      cpp_args: [aligned_loops, '-isystem' + peers / 'include', '-DNDEBUG',
                 '-DGLOG_USE_GLOG_EXPORT', '-DOPENTELEMETRY_ABI_VERSION_NO=1'],
      # Code for a shared library would reach folly's thread-local variables more slowly.
      pic: false,
      override_options: 'cpp_std=c++20',
    ),
    link_args: [peer_libs, '-Wl,-rpath,' + peers / 'lib'],
  )
endif

if cc.has_function('mallinfo2')
  bench_sources += files('rows/memory.cpp')
endif

sqlite_dep = dependency('sqlite3', required: false)
if sqlite_dep.found()
  bench_sources += files('database.cpp', 'rows/sqlite.cpp')
  bench_deps += sqlite_dep
  if prometheus_cpp_dep.found()
    peer_sources += files('contenders/prometheus_sqlite.cpp')
  endif
endif

bench_sources += files('goals.cpp', 'main.cpp', 'process.cpp', 'report.cpp', 'script.cpp',
                       'soak.cpp', 'trial.cpp')

bench_libraries = {'statreg-bench': statreg_dep}
release = get_option('bench_release')
if release != ''
  if not import('fs').is_absolute(release)
    error('bench_release must be an absolute path, not', release)
  endif
  bench_libraries += {
    'statreg-bench-release': declare_dependency(
      compile_args: '-I' + release / 'include',
      # The two libraries have one name, so LD_LIBRARY_PATH must not choose between them.
      link_args: [release / 'lib/libstatreg.so', '-Wl,--disable-new-dtags,-rpath,' + release / 'lib'],
      dependencies: threads_dep,
    ),
  }
endif

# The same sources make each program, so they may use only the public API of the first release.
foreach name, library : bench_libraries
  plugin = shared_module(
    name + '-plugin',
    files('contenders/statreg.cpp', 'plugin.cpp', 'script.cpp'),
    name_prefix: '',
    cpp_pch: 'pch/standard.hpp',
    cpp_args: aligned_loops,
    dependencies: library,
    gnu_symbol_visibility: 'hidden',
    override_options: 'cpp_std=c++20',
  )
  program = executable(
    name,
    bench_sources,
    name == 'statreg-bench' ? peer_sources : [],
    cpp_pch: 'pch/standard.hpp',
    cpp_args: aligned_loops,
    dependencies: [library, bench_deps, name == 'statreg-bench' ? peer_deps : []],
    link_depends: plugin,
    override_options: 'cpp_std=c++20',
  )
  set_variable(name.underscorify(), program)
endforeach

test('bench-totals', statreg_bench, args: ['--quick'], suite: 'bench', timeout: 120)
test('bench-soak', statreg_bench, args: ['--soak', '1'], suite: 'bench', timeout: 120)

if not add_languages('cpp', required: get_option('bench'), native: false)
  subdir_done()
endif

# Contenders and rows enrol themselves, and are printed in the order in which they are linked.
# These and contenders/statreg.cpp are built for the release too, and may use only its API.
statreg_sources = files(
  'rows/first_publish.cpp',
  'rows/idle.cpp',
  'rows/timeline.cpp',
  'rows/export.cpp',
  'rows/code.cpp',
  'soak/churn.cpp',
  'soak/updates.cpp',
)
# These inline nothing of statreg's, so one build of them serves both programs.
common_sources = files(
  'contenders/plain.cpp',
  'rows/update.cpp',
  'rows/instructions.cpp',
  'rows/plugin.cpp',
  'rows/first_update.cpp',
  'rows/tail.cpp',
  'rows/lanes.cpp',
  'rows/publish.cpp',
  'rows/memory.cpp',
  'goals.cpp',
  'main.cpp',
  'process.cpp',
  'report.cpp',
  'resident.cpp',
  'script.cpp',
  'trial.cpp',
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

sqlite_dep = dependency('sqlite3', required: false)
if sqlite_dep.found()
  common_sources += files('database.cpp')
  statreg_sources += files('rows/sqlite.cpp')
  bench_deps += sqlite_dep
  if prometheus_cpp_dep.found()
    peer_sources += files('contenders/prometheus_sqlite.cpp')
  endif
endif

bench_plugin_settings = {
  'sources': files('plugin.cpp', 'script.cpp'),
  'name_prefix': '',
  'cpp_args': aligned_loops,
  'gnu_symbol_visibility': 'hidden',
  'override_options': 'cpp_std=c++20',
}
bench_program_settings = {
  'cpp_pch': 'pch/standard.hpp',
  'cpp_args': aligned_loops,
  'override_options': 'cpp_std=c++20',
}

# The encoder is not public, so it comes from the archive.
if statreg_http_dep.found()
  peer_sources += files('rows/protobuf.cpp')
  peer_deps += declare_dependency(
    link_with: http_static,
    include_directories: private_include,
    dependencies: http_protobuf_dep,
  )
endif
if statreg_otlp_dep.found()
  peer_sources += files('rows/otlp.cpp')
  peer_deps += declare_dependency(link_with: otlp_static, include_directories: private_include)
endif

statreg_bench = executable(
  'statreg-bench',
  'contenders/statreg.cpp',
  'rows/real.cpp',
  common_sources,
  peer_sources,
  statreg_sources,
  'rows/exemplar.cpp',
  'rows/outside.cpp',
  'rows/value.cpp',
  'rows/window.cpp',
  dependencies: [statreg_dep, bench_deps, peer_deps],
  link_depends: shared_module(
    'statreg-bench-plugin',
    dependencies: statreg_dep,
    kwargs: bench_plugin_settings,
  ),
  kwargs: bench_program_settings,
)

release = get_option('bench_release')
if release != ''
  if not import('fs').is_absolute(release)
    error('bench_release must be an absolute path, not', release)
  endif
  release_dep = declare_dependency(
    compile_args: '-I' + release / 'include',
    # The two libraries have one name, so LD_LIBRARY_PATH must not choose between them.
    link_args: [release / 'lib/libstatreg.so', '-Wl,--disable-new-dtags,-rpath,' + release / 'lib'],
    dependencies: threads_dep,
  )
  executable(
    'statreg-bench-release',
    'contenders/statreg.cpp',
    statreg_sources,
    objects: statreg_bench.extract_objects(common_sources),
    dependencies: [release_dep, bench_deps],
    link_depends: shared_module(
      'statreg-bench-release-plugin',
      dependencies: release_dep,
      kwargs: bench_plugin_settings,
    ),
    kwargs: bench_program_settings,
  )
endif

foreach name, arguments : {
  'totals': ['--quick'],
  'soak': ['--soak', '1'],
  'updates': ['--updates', '1e8', '--threads', '3'],
}
  test('bench-' + name, statreg_bench, args: arguments, suite: 'bench', timeout: 240)
endforeach

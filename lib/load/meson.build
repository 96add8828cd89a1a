statreg_load_dep = disabler()
statreg_load_static_dep = disabler()
yajl_dep = dependency('yajl', version: '>=2.0.4', required: get_option('load'))
if not yajl_dep.found()
  subdir_done()
endif

load_deps = [yajl_dep, math_dep, threads_dep, cc.find_library('dl', required: false)]
# Only its headers: url.c says why.
curl_dep = dependency('libcurl', required: get_option('curl'))
if curl_dep.found()
  load_deps += declare_dependency(
    compile_args: '-DSRG_HAS_CURL',
    dependencies: curl_dep.partial_dependency(compile_args: true, includes: true),
  )
endif

load_sources = files(
  'anchor.c',
  'archive.c',
  'directory.c',
  'document.c',
  'fault.c',
  'frame.c',
  'log.c',
  'member.c',
  'parser.c',
  'source.c',
  'stat.c',
  'store.c',
  'sum.c',
  'timers.c',
  'total.c',
  'url.c',
  'workers.c',
)

# both_libraries() would tie the archive to the shared core, and a program would get two cores.
load_static = static_library(
  'statreg-load',
  load_sources,
  include_directories: public_include,
  dependencies: load_deps,
  c_args: frame_limit,
  gnu_symbol_visibility: 'hidden',
  pic: true,
  install: true,
)
load_shared = shared_library(
  'statreg-load',
  objects: load_static.extract_all_objects(recursive: false),
  dependencies: [statreg_dep, load_deps],
  link_args: '-Wl,--version-script=' + symbol_map,
  link_depends: symbol_map,
  version: meson.project_version(),
  install: true,
)

statreg_load_dep = declare_dependency(link_with: load_shared, dependencies: statreg_dep)
statreg_load_static_dep = declare_dependency(
  link_with: load_static,
  dependencies: statreg_static_dep,
)
meson.override_dependency('statreg-load', statreg_load_dep, static: false)
meson.override_dependency('statreg-load', statreg_load_static_dep, static: true)

# YAJL's archive has a name of its own, which its pkg-config file does not give.
yajl_archive = cc.find_library('yajl_s', required: false)
pkgconfig.generate(
  load_shared,
  description: 'Reads stored statreg snapshots, logs and timer files',
  requires: core_libs.get_shared_lib(),
  libraries_private: [yajl_archive.found() ? '-lyajl_s' : '-lyajl', '-ldl'],
)

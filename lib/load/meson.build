statreg_load_dep = disabler()
statreg_load_static_dep = disabler()
jansson_dep = dependency('jansson', version: '>=2.11', required: get_option('load'))
if not jansson_dep.found()
  subdir_done()
endif

load_sources = files(
  'cursor.c',
  'document.c',
  'fault.c',
  'frame.c',
  'log.c',
  'member.c',
  'stat.c',
  'store.c',
  'timers.c',
  'total.c',
)

# both_libraries() would tie the archive to the shared core, and a program would get two cores.
load_static = static_library(
  'statreg-load',
  load_sources,
  include_directories: public_include,
  dependencies: [jansson_dep, math_dep],
  gnu_symbol_visibility: 'hidden',
  pic: true,
  install: true,
)
load_shared = shared_library(
  'statreg-load',
  objects: load_static.extract_all_objects(recursive: false),
  dependencies: [statreg_dep, jansson_dep, math_dep],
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

pkgconfig.generate(
  load_shared,
  description: 'Reads stored statreg snapshots, logs and timer files',
  requires: core_libs.get_shared_lib(),
  requires_private: jansson_dep,
)

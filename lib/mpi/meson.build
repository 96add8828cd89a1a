statreg_mpi_dep = disabler()
mpi_dep = dependency('mpi', language: 'c', required: get_option('mpi'))
if not mpi_dep.found()
  subdir_done()
endif
mpi_dep = mpi_dep.as_system()

mpi_sources = files(
  'aggregate.c',
  'anchor.c',
  'failure.c',
  'message.c',
  'print.c',
  'reduce.c',
  'spreads.c',
)

mpi_static = static_library(
  'statreg-mpi',
  mpi_sources,
  include_directories: public_include,
  dependencies: [mpi_dep, math_dep],
  c_args: frame_limit,
  gnu_symbol_visibility: 'hidden',
  pic: true,
  install: true,
)
mpi_shared = shared_library(
  'statreg-mpi',
  objects: mpi_static.extract_all_objects(recursive: false),
  dependencies: [statreg_dep, mpi_dep, math_dep],
  link_args: '-Wl,--version-script=' + symbol_map,
  link_depends: symbol_map,
  version: meson.project_version(),
  install: true,
)

statreg_mpi_dep = declare_dependency(link_with: mpi_shared, dependencies: [statreg_dep, mpi_dep])
statreg_mpi_static_dep = declare_dependency(
  link_with: mpi_static,
  dependencies: [statreg_static_dep, mpi_dep],
)
meson.override_dependency('statreg-mpi', statreg_mpi_dep, static: false)
meson.override_dependency('statreg-mpi', statreg_mpi_static_dep, static: true)

# MPI has no portable pkg-config name, so its flags come from mpicc.
pkgconfig.generate(
  name: 'statreg-mpi',
  description: 'Aggregates statreg snapshots across MPI ranks',
  libraries: ['-L${libdir}', '-lstatreg-mpi'],
  requires: core_libs.get_shared_lib(),
)

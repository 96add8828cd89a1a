statreg_http_dep = disabler()
microhttpd_dep = dependency('libmicrohttpd', version: '>=0.9.71', required: get_option('http'))
http_zlib_dep = dependency('zlib', required: get_option('http'))
if not microhttpd_dep.found() or not http_zlib_dep.found()
  subdir_done()
endif

# both_libraries() would tie the archive to the shared core, and a program would get two cores.
http_static = static_library(
  'statreg-http',
  files('accept.c', 'clients.c', 'gzip.c', 'home.c', 'listen.c', 'pages.c', 'recent.c', 'server.c'),
  include_directories: public_include,
  dependencies: [microhttpd_dep, http_zlib_dep, threads_dep],
  c_args: frame_limit,
  gnu_symbol_visibility: 'hidden',
  pic: true,
  install: true,
)
http_shared = shared_library(
  'statreg-http',
  objects: http_static.extract_all_objects(recursive: false),
  dependencies: [statreg_dep, microhttpd_dep, http_zlib_dep],
  link_args: '-Wl,--version-script=' + symbol_map,
  link_depends: symbol_map,
  version: meson.project_version(),
  install: true,
)

statreg_http_dep = declare_dependency(link_with: http_shared, dependencies: statreg_dep)
statreg_http_static_dep = declare_dependency(
  link_with: http_static,
  dependencies: statreg_static_dep,
)
meson.override_dependency('statreg-http', statreg_http_dep, static: false)
meson.override_dependency('statreg-http', statreg_http_static_dep, static: true)

pkgconfig.generate(
  http_shared,
  description: 'Serves statreg snapshots over HTTP',
  requires: core_libs.get_shared_lib(),
  requires_private: [microhttpd_dep, http_zlib_dep],
)

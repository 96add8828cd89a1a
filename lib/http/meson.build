statreg_http_dep = disabler()
microhttpd_dep = dependency('libmicrohttpd', version: '>=0.9.71', required: get_option('http'))
http_zlib_dep = dependency('zlib', required: get_option('http'))
http_protobuf_dep = dependency('libprotobuf-c', required: get_option('http'))
http_protoc = find_program('protoc-c', required: get_option('http'))
if not (microhttpd_dep.found() and http_zlib_dep.found() and http_protobuf_dep.found()
        and http_protoc.found())
  subdir_done()
endif

http_messages = custom_target(
  'http-messages',
  input: 'metrics.proto',
  output: ['metrics.pb-c.c', 'metrics.pb-c.h'],
  command: [http_protoc, '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'],
)

http_sources = files(
  'accept.c',
  'anchor.c',
  'clients.c',
  'gzip.c',
  'home.c',
  'listen.c',
  'pages.c',
  'protobuf.c',
  'recent.c',
  'server.c',
)

# both_libraries() would tie the archive to the shared core, and a program would get two cores.
http_static = static_library(
  'statreg-http',
  http_sources,
  http_messages,
  include_directories: public_include,
  dependencies: [microhttpd_dep, http_protobuf_dep, http_zlib_dep, threads_dep],
  c_args: frame_limit,
  gnu_symbol_visibility: 'hidden',
  pic: true,
  install: true,
)
http_shared = shared_library(
  'statreg-http',
  objects: http_static.extract_all_objects(recursive: false),
  dependencies: [statreg_dep, microhttpd_dep, http_protobuf_dep, http_zlib_dep],
  link_args: '-Wl,--version-script=' + symbol_map,
  link_depends: symbol_map,
  version: meson.project_version(),
  install: true,
)

static_library('statreg-http-notls', 'no_tls.c', pic: true, install: true)
pkgconfig.generate(
  name: 'statreg-http-notls',
  description: 'Serves statreg snapshots over HTTP from a fully static program, without GnuTLS',
  libraries: ['-L${libdir}', '-lstatreg-http', '-lmicrohttpd', '-lstatreg-http-notls'],
  requires: [core_libs.get_shared_lib(), http_protobuf_dep, http_zlib_dep],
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
  requires_private: [microhttpd_dep, http_protobuf_dep, http_zlib_dep],
)

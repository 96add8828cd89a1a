statreg_otlp_dep = disabler()
statreg_otlp_static_dep = disabler()
otlp_option = get_option('otlp')
otlp_protobuf_dep = dependency('libprotobuf-c', required: otlp_option)
otlp_zlib_dep = dependency('zlib', required: otlp_option)
otlp_curl_dep = dependency('libcurl', version: '>=7.66', required: otlp_option)
otlp_protoc = find_program('protoc-c', required: otlp_option)
foreach need : [otlp_protobuf_dep, otlp_zlib_dep, otlp_curl_dep, otlp_protoc]
  if not need.found()
    subdir_done()
  endif
endforeach

otlp_deps = [
  otlp_protobuf_dep,
  otlp_zlib_dep,
  # Only its headers: post.c says why.
  otlp_curl_dep.partial_dependency(compile_args: true, includes: true),
  math_dep,
  threads_dep,
  cc.find_library('dl', required: false),
]

otlp_messages = custom_target(
  'otlp-messages',
  input: 'otlp.proto',
  output: ['otlp.pb-c.c', 'otlp.pb-c.h'],
  command: [otlp_protoc, '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'],
)

otlp_sources = files(
  'anchor.c',
  'delivery.c',
  'exemplars.c',
  'exporter.c',
  'message.c',
  'pairs.c',
  'points.c',
  'post.c',
  'request.c',
  'settings.c',
  'source.c',
  'units.c',
)

# both_libraries() would tie the archive to the shared core, and a program would get two cores.
otlp_static = static_library(
  'statreg-otlp',
  otlp_sources,
  otlp_messages,
  include_directories: public_include,
  dependencies: otlp_deps,
  c_args: frame_limit,
  gnu_symbol_visibility: 'hidden',
  pic: true,
  install: true,
)
otlp_shared = shared_library(
  'statreg-otlp',
  objects: otlp_static.extract_all_objects(recursive: false),
  dependencies: [statreg_dep, otlp_deps],
  link_args: '-Wl,--version-script=' + symbol_map,
  link_depends: symbol_map,
  version: meson.project_version(),
  install: true,
)

statreg_otlp_dep = declare_dependency(link_with: otlp_shared, dependencies: statreg_dep)
statreg_otlp_static_dep = declare_dependency(
  link_with: otlp_static,
  dependencies: statreg_static_dep,
)
meson.override_dependency('statreg-otlp', statreg_otlp_dep, static: false)
meson.override_dependency('statreg-otlp', statreg_otlp_static_dep, static: true)

pkgconfig.generate(
  otlp_shared,
  description: 'Pushes statreg snapshots to an OpenTelemetry receiver',
  requires: core_libs.get_shared_lib(),
  requires_private: [otlp_protobuf_dep, otlp_zlib_dep],
  libraries_private: '-ldl',
)

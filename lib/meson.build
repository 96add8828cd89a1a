private_include = include_directories('.')

# tools/amalgamate and cmake/CMakeLists.txt read this file's lists, and each folder's one list of
# sources, as text. So keep them plain: a source that suits only some systems says so with #if.
core_sources = []
# From the bottom up: a folder uses only those before it.
rooms = [
  'base',
  'os',
  'snapshot',
  'export',
  'live',
  'lane',
  'registry',
  'kinds',
  'trace',
  'outside',
  'profile',
  'pipeline',
  'timeline',
  'reporter',
]
foreach room : rooms
  subdir(room)
endforeach

cc.has_header('xxhash.h', required: true)
threads_dep = dependency('threads')
math_dep = cc.find_library('m')
ck_dep = dependency('ck')
core_deps = [ck_dep, math_dep, threads_dep]

# Threads keep a destructor in this code until they exit, so it must never be unloaded.
stay_loaded = '-Wl,-z,nodelete'
symbol_map = meson.current_source_dir() / 'statreg.map'

# Every call must fit a stack of 16 KiB, so a frame may hold one key or path, but not two.
frame_limit = get_option('b_sanitize') == 'none' ? ['-Wframe-larger-than=5120'] : []

unity = get_option('unity')
is_one_file = unity == 'on' or (unity == 'subprojects' and meson.is_subproject())
one_file = is_one_file ? ['-include', meson.current_source_dir() / 'base/one_file.h'] : []

# both_libraries() gives its two the same sources, so this reaches the shared one as a link argument.
shared_only = static_library(
  'shared-only',
  'lane/shared/offset.c',
  include_directories: public_include,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

core_libs = both_libraries(
  'statreg',
  core_sources,
  include_directories: [public_include, private_include],
  dependencies: core_deps,
  c_args: ['-DSTATREG_VERSION="@0@"'.format(meson.project_version()), frame_limit, one_file],
  override_options: ['unity_size=9999'],
  link_args: [
    stay_loaded,
    '-Wl,--version-script=' + symbol_map,
    ['-Wl,--whole-archive', shared_only.full_path(), '-Wl,--no-whole-archive'],
  ],
  link_depends: [symbol_map, shared_only],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)

statreg_dep = declare_dependency(
  link_with: core_libs.get_shared_lib(),
  compile_args: mode_args,
  include_directories: public_include,
  dependencies: threads_dep,
)
statreg_static_dep = declare_dependency(
  link_with: core_libs.get_static_lib(),
  compile_args: mode_args,
  link_args: stay_loaded,
  include_directories: public_include,
  dependencies: core_deps,
)
meson.override_dependency('statreg', statreg_dep, static: false)
meson.override_dependency('statreg', statreg_static_dep, static: true)

pkgconfig.generate(
  core_libs.get_shared_lib(),
  description: 'Lock-free counters and statistics',
  extra_cflags: mode_args,
  libraries_private: stay_loaded,
)

# The add-ons link the public API alone. A project that wraps this one gets only those it asks for.
add_ons = ['http', 'mpi', 'load', 'otlp']
foreach add_on : add_ons
  if get_option(add_on).enabled() or not meson.is_subproject()
    subdir(add_on)
  endif
endforeach

subdir('cmake')

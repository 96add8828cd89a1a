project(
  'statreg',
  'c',
  version: '1.1.0',
  meson_version: '>=0.61',
  default_options: [
    'c_std=gnu11',
    'buildtype=debugoptimized',
    'warning_level=2',
    'default_library=both',
  ],
)

cc = meson.get_compiler('c')

if (host_machine.system() != 'linux' or host_machine.endian() != 'little'
    or host_machine.cpu_family() not in ['x86_64', 'aarch64'] or cc.sizeof('void *') != 8)
  error('statreg needs 64-bit little-endian Linux on x86-64 or AArch64, since its inlined update',
        'uses their thread pointers and publish uses membarrier(2). This target is',
        '@0@-bit @1@-endian'.format(8 * cc.sizeof('void *'), host_machine.endian()),
        host_machine.system(), 'on', host_machine.cpu_family())
endif

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DSTATREG_CHECK_HEADERS_',
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wconversion',
    '-Wformat=2',
    '-Wundef',
    '-Wvla',
    '-Wstrict-prototypes',
    '-Wmissing-prototypes',
  ),
  language: 'c',
)

pkgconfig = import('pkgconfig')

subdir('include')
subdir('lib')

# A project that wraps this one gets the libraries alone.
if not meson.is_subproject()
  subdir('lib/abi')
  subdir('tools')
  subdir('docs/examples')
  if not get_option('bench').disabled()
    subdir('bench')
    subdir('bench/mpi')
    subdir('bench/cli')
  endif
  if not get_option('tests').disabled()
    subdir('test')
  endif
endif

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

if host_machine.system() == 'windows' or cc.sizeof('void *') != 8
  error('statreg needs a 64-bit POSIX system, since an update is one store of a 64-bit word.',
        'This target is @0@-bit'.format(8 * cc.sizeof('void *')),
        host_machine.system(), 'on', host_machine.cpu_family())
endif

# Without this, statreg/private/target.h chooses the mode.
mode_args = get_option('portable') ? ['-DSTATREG_PORTABLE'] : []
add_project_arguments(mode_args, language: ['c', 'cpp'])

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
  subdir('docs/man')
  if not get_option('bench').disabled()
    subdir('bench')
    subdir('bench/mpi')
    subdir('bench/cli')
  endif
  if not get_option('tests').disabled()
    subdir('test')
  endif
endif

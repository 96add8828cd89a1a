test(
  'model',
  find_program('/usr/bin/python3', 'python3'),
  args: files('test_model.py'),
  suite: ['proof', 'tools'],
  timeout: 300,
)

foreach name : ['frozen', 'races']
  test(name, executable(name, name + '.c', dependencies: test_deps), suite: 'proof', timeout: 120)
endforeach

# qemu-user cannot install a seccomp filter, and musl runs no .preinit_array.
if meson.is_cross_build() or cc.get_define('__GLIBC__', prefix: '#include <features.h>') == ''
  subdir_done()
endif

# The portable mode never asks for membarrier.
if get_option('portable')
  subdir_done()
endif

seccomp_dep = dependency('libseccomp', required: get_option('seccomp'), disabler: true)

foreach name, source : {'frozen': 'frozen.c', 'concurrency': '../core/concurrency.c'}
  refused = executable(
    name + '-refused',
    source,
    'refuse_membarrier.c',
    dependencies: [test_static_deps, seccomp_dep],
    link_args: '-Wl,--wrap=statreg_reader_publish,--wrap=srg_fence_register,--wrap=srg_fence_all_threads',
  )
  test(name + '-refused-from-start', refused, args: '0', suite: 'proof', timeout: 120)
  test(name + '-refused-part-way', refused, args: '50', suite: 'proof', timeout: 120)
endforeach

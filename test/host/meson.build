sanitized = get_option('b_sanitize') != 'none'
emulated = host_machine.cpu_family() != build_machine.cpu_family()
# Sanitizers and emulators run a fortieth of each long test.
host_args = [
  '-DSLOWDOWN=@0@'.format(sanitized or emulated ? 40 : 1),
  '-DSANITIZED=@0@'.format(sanitized.to_int()),
]
dl_dep = cc.find_library('dl')

metered_dep = declare_dependency(
  link_with: static_library('heap', 'heap.c'),
  link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=strdup,--wrap=free',
  dependencies: test_static_deps,
)

libraries = []
foreach name : ['first', 'second']
  libraries += shared_library(
    name,
    'library.c',
    c_args: '-DRECORD=record_in_' + name,
    dependencies: statreg_dep,
    gnu_symbol_visibility: 'hidden',
  )
endforeach

foreach name, deps : {
  'fork': test_deps,
  'host_state': [wrapped_allocator_dep, math_dep],
  'key_churn': metered_dep,
  'key_limit': metered_dep,
  'libraries': [test_deps, declare_dependency(link_with: libraries)],
  'removal': test_deps,
  'signals': test_deps,
  'start_and_exit': test_static_deps,
  'threads': metered_dep,
  'window': metered_dep,
}
  program = executable(name, name + '.c', c_args: host_args, dependencies: deps)
  test(name, program, suite: 'host', timeout: 300)
  if name in ['fork', 'start_and_exit']
    core_programs += {name: program}
  endif
endforeach

# A sanitizer's own locks put threads to sleep, and are held across a fork.
if not sanitized
  program = executable('fork_first', 'fork_first.c', dependencies: test_static_deps)
  test('fork_first', program, suite: 'host')
endif

# A sanitizer or an emulator has memory of its own, and the figure includes glibc's overhead.
if not sanitized and not emulated and cc.get_define('__GLIBC__', prefix: '#include <stdio.h>') != ''
  program = executable('counter_memory', 'counter_memory.c', dependencies: test_deps)
  test('counter_memory', program, suite: 'host')
endif

# A sanitizer enlarges both the frames and the stack.
if not sanitized
  program = executable(
    'small_stack',
    'small_stack.c',
    c_args: '-DHAS_LOADER=@0@'.format(statreg_load_dep.found().to_int()),
    dependencies: [test_deps, statreg_load_dep.found() ? statreg_load_dep : []],
  )
  test('small_stack', program, suite: 'host')
  test('small_stack-live', program, env: {'STATREG_LIVE': 'its own'}, suite: 'host')
endif

plugin = shared_module(
  'plugin',
  'plugin.c',
  dependencies: statreg_dep,
  gnu_symbol_visibility: 'hidden',
)
test(
  'unload',
  executable(
    'unload',
    'unload.c',
    c_args: host_args,
    include_directories: public_include,
    dependencies: [support_dep.partial_dependency(includes: true), cmocka_dep, dl_dep, threads_dep],
  ),
  args: plugin,
  suite: 'host',
  timeout: 300,
)

# The library is compiled again so that the optimiser sees all of it. musl has no ucontext.
if not sanitized and cc.has_function('swapcontext') and cc.has_link_argument('-flto')
  test(
    'fibers',
    executable(
      'fibers',
      'fibers.c',
      amalgamation,
      c_args: ['-flto', '-g0'],
      link_args: cc.first_supported_link_argument('-flto=auto', '-flto'),
      include_directories: public_include,
      dependencies: [support_dep, core_deps],
    ),
    suite: ['host', 'slow'],
  )
endif

test(
  'allocator',
  executable(
    'allocator',
    'allocator.c',
    dependencies: test_static_deps,
    link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc',
  ),
  suite: 'host',
)

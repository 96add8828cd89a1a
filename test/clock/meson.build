test('clock-order', executable('clock-order', 'order.c', dependencies: test_deps), suite: 'core')

# Only x86-64 lets a process trap its own readings of the counter.
if host_machine.cpu_family() == 'x86_64' and not get_option('portable')
  simulated = executable(
    'clock-simulated',
    'simulated.c',
    dependencies: statreg_static_dep,
    include_directories: include_directories('../host'),
    link_args: '-Wl,--wrap=clock_gettime,--wrap=open,--wrap=open64',
  )
  foreach case : ['slewed', 'reset', 'small-step', 'new-rate', 'distrusted']
    test('clock-' + case, simulated, args: case, suite: 'tools')
  endforeach
endif

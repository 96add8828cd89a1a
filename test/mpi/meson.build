if not mpi_dep.found()
  subdir_done()
endif

mpi_launch = find_program('launch')
mpi_test = executable(
  'test-mpi',
  'ranks.c',
  dependencies: [statreg_mpi_static_dep, any_stat_dep, wrapped_allocator_dep],
)
foreach ranks : ['1', '3', '8']
  test('mpi-' + ranks, mpi_launch, args: [ranks, mpi_test], suite: 'tools', timeout: 300)
endforeach

mpi_session = executable(
  'test-mpi-session',
  'session.c',
  dependencies: [statreg_mpi_static_dep, test_deps],
)
test('mpi-session', mpi_launch, args: ['3', mpi_session], suite: 'tools', timeout: 300)

test(
  'mpi-heat',
  find_program('/usr/bin/python3', 'python3'),
  args: [files('test_heat.py', 'launch'), heat_example],
  suite: 'tools',
  timeout: 300,
)

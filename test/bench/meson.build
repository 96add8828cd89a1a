if is_variable('statreg_bench')
  test(
    'bench-chart',
    find_program('/usr/bin/python3', 'python3'),
    args: ['-B', files('test_chart.py')],
    env: {'STATREG_BENCH': statreg_bench.full_path()},
    depends: statreg_bench,
    suite: 'tools',
    timeout: 120,
  )
endif

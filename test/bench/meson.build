if is_variable('statreg_bench')
  foreach name : ['chart', 'release']
    test(
      'bench-' + name,
      find_program('/usr/bin/python3', 'python3'),
      args: ['-B', files('test_@0@.py'.format(name))],
      env: {'STATREG_BENCH': statreg_bench.full_path()},
      depends: statreg_bench,
      suite: 'tools',
      timeout: 120,
    )
  endforeach
endif

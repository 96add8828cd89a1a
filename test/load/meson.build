if not yajl_dep.found()
  subdir_done()
endif

load_text = static_library('load-text', 'text.c', dependencies: test_deps)
foreach name : ['version1', 'refusals', 'logs', 'upgrades', 'timers', 'round_trip', 'sources']
  test(
    'load-' + name,
    executable(
      'test-load-' + name,
      name + '.c',
      c_args: sanitized ? '-DSANITIZED' : [],
      objects: load_text.extract_all_objects(recursive: false),
      dependencies: [support_dep, any_stat_dep, statreg_load_dep],
    ),
    env: {'SAMPLES': meson.current_source_dir()},
    suite: name in ['logs', 'sources'] ? [] : 'sequential',
    timeout: 120,
  )
endforeach

test(
  'load-starved',
  executable(
    'test-load-starved',
    'starved.c',
    '../fault/starve.c',
    include_directories: '../fault',
    dependencies: [statreg_load_static_dep, wrapped_allocator_dep],
  ),
  suite: 'fault',
  timeout: 120,
)

# For exchange.py, which tools/cross runs.
executable('load-sample', 'sample.c', dependencies: [any_stat_dep, statreg_dep], build_by_default: false)

load_convert = executable('load-convert', 'convert.c', dependencies: statreg_load_dep)
foreach name : ['resaved', 'endless']
  test(
    'load-' + name,
    find_program('/usr/bin/python3', 'python3'),
    args: [files('test_@0@.py'.format(name)), load_convert],
    suite: 'tools',
    timeout: 120,
  )
endforeach

# libFuzzer comes with clang, and is of use with the sanitizers. The test is a short run of it.
if cc.get_id() == 'clang' and get_option('b_sanitize').contains('address')
  load_seeds = []
  foreach name : ['version1', 'timers_python', 'timers_csharp']
    load_seeds += meson.current_source_dir() / name + '.json'
  endforeach
  test(
    'load-fuzz',
    executable(
      'load-fuzz',
      'fuzz.c',
      load_sources,
      c_args: '-fsanitize=fuzzer',
      link_args: '-fsanitize=fuzzer',
      dependencies: [statreg_dep, load_deps],
    ),
    args: ['-seed=1', '-runs=2000', '-seed_inputs=' + ','.join(load_seeds)],
    timeout: 120,
  )
endif

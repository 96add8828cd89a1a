foreach name : [
  'arithmetic',
  'bad_input',
  'concurrency',
  'creation',
  'duration',
  'groups',
  'readers',
  'registry',
  'snapshot',
]
  test(name, executable(name, name + '.c', dependencies: test_deps), suite: 'core')
endforeach

test('random', executable('random', 'random.c', 'model.c', dependencies: test_deps), suite: 'core')

test(
  'symbols',
  executable('symbols', 'symbols.c', dependencies: [test_deps, cc.find_library('dl')]),
  suite: 'core',
)

test(
  'allocation',
  executable(
    'allocation',
    'allocation.c',
    dependencies: test_static_deps,
    link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=strdup',
  ),
  suite: 'core',
)

test(
  'colliding_hash',
  executable(
    'colliding_hash',
    'creation.c',
    c_args: '-DCOLLIDING_HASH',
    dependencies: test_static_deps,
    link_args: '-Wl,--wrap=srg_hash',
  ),
  suite: 'core',
)

# The programs that test/embed links again, with the amalgamation.
core_programs = {}

foreach name : [
  'arithmetic',
  'bad_input',
  'combine',
  'concurrency',
  'creation',
  'duration',
  'groups',
  'lanes',
  'readers',
  'registry',
  'snapshot',
]
  core_programs += {name: executable(name, name + '.c', dependencies: test_deps)}
  test(name, core_programs[name], suite: 'core')
endforeach

any_stat_dep = declare_dependency(
  link_with: static_library('any_stat', 'any_stat.c', include_directories: public_include),
  include_directories: include_directories('.'),
)

core_programs += {
  'random': executable(
    'random',
    'random.c',
    'model.c',
    dependencies: [any_stat_dep, test_deps],
    override_options: ['unity=off'],
  ),
  'symbols': executable('symbols', 'symbols.c', dependencies: [test_deps, cc.find_library('dl')]),
}
test('random', core_programs['random'], suite: 'core', timeout: 120)
test('symbols', core_programs['symbols'], suite: 'core')

# The linker can wrap calls in the static library only.
wrapped_allocator_dep = declare_dependency(
  sources: files('allocator.c'),
  include_directories: include_directories('.'),
  link_args: [
    '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc',
    '-Wl,--wrap=strdup,--wrap=free,--wrap=srg_map,--wrap=srg_pool_take',
  ],
  dependencies: test_static_deps,
)

test('roster', executable('roster', 'roster.c', dependencies: test_static_deps), suite: 'core')

if host_machine.cpu_family() in ['x86_64', 'aarch64']
  test('other_mode', executable('other_mode', 'other_mode.c', dependencies: test_deps), suite: 'core')
endif

# Nor can it wrap a call within one file.
if is_one_file
  subdir_done()
endif

test(
  'allocation',
  executable('allocation', 'allocation.c', dependencies: wrapped_allocator_dep),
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

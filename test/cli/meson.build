if is_disabler(statreg_command)
  subdir_done()
endif

cli_environment = {'STATREG': statreg_command.full_path(), 'PYTHONDONTWRITEBYTECODE': '1'}
cli_programs = [statreg_command]
foreach name : ['program', 'prefork', 'watched']
  cli_programs += executable(
    'cli-' + name,
    name + '.c',
    include_directories: '../host',
    dependencies: statreg_dep,
  )
  cli_environment += {name.to_upper(): cli_programs[-1].full_path()}
endforeach

foreach name, suite : {
  'frame': [],
  'show': ['sequential'],
  'diff': ['sequential'],
  'merge': ['sequential'],
  'serve': [],
  'live': [],
  'live_deployment': ['tools'],
  'url': ['tools'],
  'deployment': ['tools'],
  'crashes': ['tools'],
  'consumers': ['tools'],
}
  test(
    'cli-' + name.replace('_', '-'),
    format_python,
    args: files('test_@0@.py'.format(name)),
    env: cli_environment,
    depends: cli_programs,
    suite: suite,
    timeout: 240,
  )
endforeach

statreg_command = disabler()
cli_option = get_option('cli').require(
  statreg_load_dep.found() and statreg_http_dep.found(),
  error_message: 'the statreg command needs the features load and http',
)
curses_dep = dependency('ncursesw', required: cli_option)
if curses_dep.found()
  subdir('cli')
  statreg_command = executable(
    'statreg',
    cli_sources,
    include_directories: 'cli',
    dependencies: cli_deps,
    install: true,
  )
  install_man('cli/statreg.1')
endif

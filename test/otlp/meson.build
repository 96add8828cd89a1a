if not statreg_otlp_dep.found()
  subdir_done()
endif

otlp_programs = {
  'PROGRAM': executable(
    'otlp-program',
    'program.c',
    include_directories: ['../host', private_include],
    dependencies: statreg_otlp_static_dep,
  ),
  'EXAMPLE': push_example,
}
if not is_disabler(statreg_command)
  otlp_programs += {'STATREG': statreg_command, 'WORKER': cli_programs[1]}
endif

otlp_environment = {'STATREG': '', 'WORKER': ''}
otlp_targets = []
foreach name, program : otlp_programs
  otlp_environment += {name: program.full_path()}
  otlp_targets += program
endforeach

test(
  'otlp',
  find_program('/usr/bin/python3', 'python3'),
  args: ['-B', files('test_push.py')],
  env: otlp_environment,
  depends: otlp_targets,
  suite: 'tools',
  timeout: 240,
)

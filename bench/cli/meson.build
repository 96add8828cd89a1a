if not is_disabler(statreg_command)
  executable('statreg-bench-cli', 'commands.c', dependencies: [statreg_dep, math_dep])
endif

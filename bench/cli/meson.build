if not is_disabler(statreg_command)
  executable('statreg-bench-show', 'show.c', dependencies: [statreg_dep, math_dep])
endif

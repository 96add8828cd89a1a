# musl has no fts(3).
scan_example = disabler()
if cc.has_function('fts_open')
  scan_example = executable('scan', 'scan.c', dependencies: statreg_dep)
endif

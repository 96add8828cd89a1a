if not jansson_dep.found()
  subdir_done()
endif

load_convert = executable('load-convert', 'convert.c', dependencies: statreg_load_dep)

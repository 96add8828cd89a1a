cli_sources = files('main.c')
cli_deps = [statreg_load_static_dep, statreg_http_static_dep, math_dep]
if statreg_otlp_dep.found()
  cli_deps += [statreg_otlp_static_dep, declare_dependency(compile_args: '-DCLI_HAS_OTLP')]
endif

subdir('common')
subdir('html')
subdir('top')
subdir('commands')

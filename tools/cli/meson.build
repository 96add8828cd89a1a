cli_sources = files('main.c')
cli_deps = [statreg_load_static_dep, statreg_http_static_dep, math_dep]

subdir('common')
subdir('html')
subdir('top')
subdir('commands')

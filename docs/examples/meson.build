# Debian adds fts(3) to musl, but other builds of musl lack it.
scan_example = disabler()
if cc.has_function('fts_open')
  scan_example = executable('scan', 'scan.c', dependencies: statreg_dep)
endif

server_example = executable('server', 'server.c', dependencies: [statreg_http_dep, microhttpd_dep])

heat_example = executable('heat', 'heat.c', dependencies: statreg_mpi_dep)

layers_example = executable('layers', 'layers.c', dependencies: statreg_dep)

zlib_dep = dependency('zlib', required: false, disabler: true)
pipeline_example = executable('pipeline', 'pipeline.c', dependencies: [statreg_dep, zlib_dep])

push_example = executable('push', 'push.c', dependencies: statreg_otlp_dep)

executable('primes', 'primes.c', dependencies: statreg_http_dep)

sqlite_dep = dependency('sqlite3', required: false, disabler: true)
executable('shop', 'shop.c', dependencies: [statreg_dep, sqlite_dep, zlib_dep])

# Its own CMakeLists.txt is the build to copy. This one holds it to the project's warnings.
executable('traced', 'sqlite/traced.c', dependencies: [statreg_http_dep, sqlite_dep])

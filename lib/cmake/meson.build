# Meson's cmake module would make CMake a dependency of the build, so these are plain templates.
cmake_dir = get_option('libdir') / 'cmake' / 'statreg'

foreach name : ['statreg-config.cmake', 'statreg-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {
      'version': meson.project_version(),
      'major': meson.project_version().split('.')[0],
      'cmakedir': get_option('prefix') / cmake_dir,
      'includedir': get_option('prefix') / get_option('includedir'),
    },
    install_dir: cmake_dir,
  )
endforeach

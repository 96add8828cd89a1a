public_include = include_directories('.')

install_subdir('statreg', install_dir: get_option('includedir'))

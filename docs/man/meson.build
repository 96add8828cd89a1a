man_pages = disabler()
doxygen = find_program('doxygen', required: get_option('man'))
if doxygen.found()
  man_pages = custom_target(
    'man-pages',
    input: 'generate.py',
    output: ['man3', 'man7'],
    command: [
      find_program('python3'),
      ['-B', '@INPUT@', '--doxygen', doxygen, '--version', meson.project_version()],
      ['--depfile', '@DEPFILE@', meson.project_source_root() / 'include/statreg', '@OUTDIR@'],
    ],
    depfile: 'man-pages.d',
    depend_files: ['Doxyfile', 'comments.sed', 'headers.py', 'roff.py'],
    install: true,
    install_dir: get_option('mandir'),
    install_tag: 'man',
  )
endif

if is_disabler(statreg_command)
  subdir_done()
endif

view_worker = executable('view-worker', 'worker.c', dependencies: statreg_dep)
view_environment = cli_environment + {
  'WORKER': view_worker.full_path(),
  'PYTHONPATH': '@0@/../cli:@0@/../support'.format(meson.current_source_dir()),
}

foreach name, suite : {
  'report': ['sequential'],
  'top_keys': ['tools'],
  'top_inputs': ['tools'],
}
  test(
    'view-' + name.replace('_', '-'),
    format_python,
    args: files('test_@0@.py'.format(name)),
    env: view_environment,
    depends: cli_programs + view_worker,
    suite: suite,
    timeout: 400,
  )
endforeach

# One process runs all the page's tests, so that each browser starts once.
foreach browser : ['chromium', 'firefox']
  test(
    'view-page-' + browser,
    format_python,
    args: ['-m', 'unittest', 'discover', '-s', meson.current_source_dir(), '-p', 'test_page*.py'],
    env: view_environment + {'PAGE_BROWSER': browser},
    depends: cli_programs,
    suite: 'tools',
    timeout: 600,
  )
endforeach

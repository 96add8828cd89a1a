cli_sources += files(
  'feed.c',
  'feed_file.c',
  'feed_process.c',
  'feed_workers.c',
  'frame.c',
  'keys.c',
  'listing.c',
  'screen.c',
  'table.c',
  'terminal.c',
)
cli_deps += [curses_dep, threads_dep]

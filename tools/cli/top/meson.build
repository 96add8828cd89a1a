cli_sources += files(
  'drawing.c',
  'feed.c',
  'feed_file.c',
  'feed_process.c',
  'feed_workers.c',
  'frame.c',
  'keys.c',
  'listing.c',
  'panel.c',
  'past.c',
  'recent.c',
  'screen.c',
  'shorten.c',
  'table.c',
  'terminal.c',
)
cli_deps += [curses_dep, threads_dep]

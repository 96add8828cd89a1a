cli_sources += files('interval.c', 'page.c', 'periods.c', 'series.c')
cli_deps += yajl_dep

# The scripts become one module, in this order.
page_parts = {
  'page_html': files('page/page.html'),
  'page_style': files('page/page.css', 'page/plots.css'),
  'page_script': files(
    'page/text.js',
    'page/state.js',
    'page/buckets.js',
    'page/series.js',
    'page/runs.js',
    'page/tips.js',
    'page/search.js',
    'page/lists.js',
    'page/plots.js',
    'page/histogram.js',
    'page/times.js',
    'page/time_plot.js',
    'page/heat_map.js',
    'page/measures.js',
    'page/charts.js',
    'page/over_time.js',
    'page/table.js',
    'page/columns.js',
    'page/totals.js',
    'page/tree.js',
    'page/flame.js',
    'page/timers.js',
    'page/change.js',
    'page/flame_change.js',
    'page/compare.js',
    'page/tables.js',
    'page/main.js',
  ),
}
embed = find_program('embed')
foreach name, parts : page_parts
  cli_sources += custom_target(
    input: parts,
    output: name + '.c',
    command: [embed, name, '@INPUT@'],
    capture: true,
  )
endforeach

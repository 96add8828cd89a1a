// The sections that show the stats of one range of time.

function statItem(stat) {
  const {key, kind, unit, help} = stat;
  const title = kind === "timer" ? pathText(["timer", ...timerPath(key)]) : undefined;
  const text = searchable(key, help, title && timerPath(key).join("/"), title);
  return {stat, key, title, kind, ...views.kinds[kind], unit, help, text};
}

function withDetails(item) {
  return [item, ...(item.stat.details ?? []).map(stat => {
    const key = `${item.key}/${stat.name}`;
    return {stat, key, kind: "detail", unit: item.unit, text: searchable(key, item.help)};
  })];
}

function ratioItem([key, value, numerator, denominator]) {
  const stat = {value, numerator, denominator};
  return {stat, key, kind: "ratio", isGauge: true, text: searchable(key)};
}

// What the sections take from a view.
function contentsOf({title, snapshot, ratios}) {
  const nodes = timerTree(snapshot.stats), hasCpu = nodes.some(({stat}) => "cpu" in stat);
  const isListed = stat => hasCpu ? !isInTree(stat) : stat.kind !== "timer";
  return {
    title,
    seconds: snapshot.interval_ns / 1e9,
    items: snapshot.stats.filter(isListed).map(statItem).flatMap(withDetails),
    ratios: ratios.map(ratioItem),
    nodes,
  };
}

function makeSections(view, baselineView) {
  const contents = contentsOf(view), {items, ratios, nodes} = contents;
  const hasValue = ({stat}) => "value" in stat;
  const histograms = items.filter(({stat}) => stat.buckets && stat.count > 0);

  return [
    ...baselineView ? comparingSections(contentsOf(baselineView), contents) : [],
    new Table("ratios", "Ratios", ratios,
              [keyColumn("ratio"),
               ...["value", "numerator", "denominator"].map(member => countColumn(member))]),
    new Table("values", "Counters and gauges", items.filter(hasValue),
              [keyColumn("key"), KIND, ...measureColumns({count: "updates"}, [OTHER_UNIT])],
              totalItems),
    new Table("samples", "Samples", items.filter(item => !hasValue(item) && !item.isProfile),
              [keyColumn("key"), KIND, ...measureColumns({}, [OTHER_UNIT])], totalItems),
    new Cards("histograms", "Histograms", histograms, histogramCard),
    new Table("regions", "Regions", items.filter(({isProfile}) => isProfile),
              [keyColumn("region"), ...measureColumns({sum: "total"})], totalItems),
    ...timerSections(nodes),
  ];
}

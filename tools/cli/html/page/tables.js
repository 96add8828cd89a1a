// The sections that show one view of a run, and the columns of their tables.

// An item's `stat` has its figures, under the names that a stored snapshot gives them.
function figureColumn(member, title = member) {
  return {
    title,
    value: ({stat, unit}) => {
      const value = exact(stat, member), size = UNITS.get(unit)?.size ?? 1;
      return size === 1 || value === null || value === undefined ? value : Number(value) * size;
    },
    show: ({stat, unit}) => {
      const value = exact(stat, member), text = figure(value, unit);
      const isDefined = value !== undefined && value !== null;
      return isDefined
        ? html("span", {title: `${digitsOf(stat, member)} ${visible(unit ?? "")}`}, text) : text;
    },
  };
}

function countColumn(member, title = member) {
  const value = ({stat}) => exact(stat, member);
  return {title, value, show: item => figure(value(item))};
}

function textColumn(title, value) {
  const show = item => html("span", {class: "note"}, visible(value(item) ?? ""));
  return {title, value, show, isText: true};
}

function keyColumn(title) {
  return {title, value: ({key}) => key, show: ({key, help}) => named(key, help), isText: true};
}

function percentColumn(member, view) {
  const value = ({stat}) => stat[member] / view.paths[0].total;
  return {title: member + " %", value, show: item => percent(value(item))};
}

const KIND = textColumn("kind", ({kind}) => kind);
const OTHER_UNIT = textColumn("unit", ({unit}) => UNITS.has(unit) ? undefined : unit);
// A total keeps its digits, with its readable form beside it.
const VALUE = {
  ...figureColumn("value"),
  show: item => {
    if (item.isGauge || !UNITS.has(item.unit) && !item.stat.decimals)
      return figureColumn("value").show(item);
    const readable = html("span", {class: "note"}, `(${figure(item.stat.value, item.unit)}) `);
    return [UNITS.has(item.unit) ? readable : "", digitsOf(item.stat, "value")];
  },
};
const TITLES = {p999: "p99.9", warmups: "warm-ups", rate: "work/s"};

// A column for each of the library's measures. A table drops those that none of its stats has.
function measureColumns(titles, afterTotal = []) {
  return views.measures.flatMap(({name, hasUnit}) => {
    const title = titles[name] ?? TITLES[name] ?? name;
    const column = name === "value" ? VALUE : (hasUnit ? figureColumn : countColumn)(name, title);
    return name === "value" || name === "sum" ? [column, ...afterTotal] : column;
  });
}

function statItem(stat) {
  const {key, kind, unit, help} = stat;
  return {stat, key, kind, ...views.kinds[kind], unit, help, text: searchable(key, help)};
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

function parseSearch(text) {
  return text.toLowerCase().split(/\s+/).filter(Boolean);
}

function makeSections(view) {
  const items = view.snapshot.stats.map(statItem).flatMap(withDetails);
  const isTimer = ({kind}) => kind === "timer", hasValue = ({stat}) => "value" in stat;
  const ratios = view.ratios.map(ratioItem);
  const histograms = items.filter(({stat}) => stat.buckets && stat.count > 0);
  const names = view.names
    .map(stat => ({stat, key: stat.name, unit: "ns", text: searchable(stat.name)}));
  for (const node of view.paths)
    node.text = searchable(node.name);

  return [
    new Table("ratios", "Ratios", ratios,
              [keyColumn("ratio"),
               ...["value", "numerator", "denominator"].map(member => countColumn(member))]),
    new Table("values", "Counters and gauges", items.filter(hasValue),
              [keyColumn("key"), KIND, ...measureColumns({count: "updates"}, [OTHER_UNIT])]),
    new Table("samples", "Samples", items.filter(item => !hasValue(item) && !item.isProfile),
              [keyColumn("key"), KIND, ...measureColumns({}, [OTHER_UNIT])]),
    new Cards("histograms", "Histograms", histograms, histogramCard),
    new Table("regions", "Regions", items.filter(item => item.isProfile && !isTimer(item)),
              [keyColumn("region"), ...measureColumns({sum: "total"})]),
    ...view.paths.length ? [new Flame("flame", "Flame graph", view.paths)] : [],
    new Table("names", "Timers by name", names,
              [keyColumn("name"), countColumn("count", "calls"), figureColumn("total"),
               percentColumn("total", view), figureColumn("self"), percentColumn("self", view)]),
    new Table("timers", "Timers by path", items.filter(isTimer),
              [keyColumn("key"),
               ...measureColumns({count: "calls", sum: "total"}, [figureColumn("self")]),
               textColumn("threads", ({stat}) => stat.parallel ? "parallel" : undefined)]),
  ];
}

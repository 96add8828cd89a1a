// Builds the page from the stored snapshot and from the views that the command derived from it.

const [snapshot, views] =
  ["snapshot", "views"].map(id => JSON.parse(document.getElementById(id).textContent));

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

function percentColumn(member) {
  const value = ({stat}) => stat[member] / views.paths[0].total;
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

function ratioItem([key, value, numerator, denominator, ...values]) {
  const stat = {value, numerator, denominator};
  return {stat, key, kind: "ratio", isGauge: true, values, text: searchable(key)};
}

function makeSections() {
  const parts = snapshot.stats.map(statItem).map(withDetails), items = parts.flat();
  const isTimer = ({kind}) => kind === "timer", hasValue = ({stat}) => "value" in stat;
  const ratios = views.ratios.map(ratioItem);
  const series = views.series
    .map(([index, part, values]) => ({...parts[index][part], values}))
    .concat(ratios)
    .filter(({values}) => values.some(value => value !== null));
  const histograms = items.filter(({stat}) => stat.buckets && stat.count > 0);
  const names = views.names
    .map(stat => ({stat, key: stat.name, unit: "ns", text: searchable(stat.name)}));
  for (const node of views.paths)
    node.text = searchable(node.name);

  return [
    new Cards("history", "Over time", series, item => historyCard(item, views.times)),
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
    ...views.paths.length ? [new Flame("flame", "Flame graph", views.paths)] : [],
    new Table("names", "Timers by name", names,
              [keyColumn("name"), countColumn("count", "calls"), figureColumn("total"),
               percentColumn("total"), figureColumn("self"), percentColumn("self")]),
    new Table("timers", "Timers by path", items.filter(isTimer),
              [keyColumn("key"),
               ...measureColumns({count: "calls", sum: "total"}, [figureColumn("self")]),
               textColumn("threads", ({stat}) => stat.parallel ? "parallel" : undefined)]),
  ];
}

function duration(ns) {
  const seconds = Math.round(ns / 1e9), minutes = Math.floor(seconds / 60);
  return minutes < 2 ? figure(ns, "ns") : minutes < 60 ? `${minutes} min ${seconds % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function showHeader() {
  const facts = {
    Published: snapshot.time_ns && dateAndTime(snapshot.time_ns / 1e6) + " UTC",
    Covers: snapshot.interval_ns && duration(snapshot.interval_ns),
    Stats: String(snapshot.stats.length),
    Snapshots: views.snapshots > 1 && views.snapshots,
    "MPI ranks": snapshot.ranks,
  };
  document.title = `${visible(views.title)} · statreg report`;
  document.querySelector("h1").append(visible(views.title));
  document.getElementById("facts").append(...Object.entries(facts)
    .filter(([, value]) => value)
    .map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))));
}

function showSections(sections) {
  const box = document.getElementById("search"), nothing = document.getElementById("nothing");
  const search = () => {
    const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const section of sections)
      section.node.hidden = section.link.hidden = !section.search(words);
    nothing.hidden = sections.some(({node}) => !node.hidden);
    nothing.textContent = words.length ? "Nothing matches the search." : "There are no stats.";
  };

  search();
  document.querySelector("nav").append(...sections.map(({link}) => link));
  document.querySelector("main").append(...sections.map(({node}) => node));
  box.addEventListener("input", search);
  document.addEventListener("keydown", event => {
    if (event.key === "/" && event.target !== box) {
      event.preventDefault();
      box.select();
    }
  });
}

showHeader();
showSections(makeSections());

// Builds the page, and keeps it in step with the state.

function duration(ns) {
  const seconds = Math.round(ns / 1e9), minutes = Math.floor(seconds / 60);
  return minutes < 2 ? figure(ns, "ns") : minutes < 60 ? `${minutes} min ${seconds % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function showHeader({title, snapshot}) {
  const facts = {
    Published: snapshot.time_ns && dateAndTime(snapshot.time_ns / 1e6) + " UTC",
    Covers: snapshot.interval_ns && duration(snapshot.interval_ns),
    Stats: String(snapshot.stats.length),
    Snapshots: run.snapshots > 1 && run.snapshots,
    "MPI ranks": snapshot.ranks,
  };
  document.title = `${visible(title)} · statreg report`;
  document.querySelector("h1").append(visible(title));
  document.getElementById("facts").append(...Object.entries(facts)
    .filter(([, value]) => value)
    .map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))));
}

function makeHistory() {
  const parts = run.whole.snapshot.stats.map(statItem).map(withDetails);
  const series = views.series.map(([index, part, values]) => ({...parts[index][part], values}))
    .concat(views.ratios.map(ratio => ({...ratioItem(ratio), values: ratio.slice(4)})))
    .filter(({values}) => values.some(value => value !== null));
  return new Cards("history", "Over time", series, item => historyCard(item, views.times));
}

const searchBox = document.getElementById("search"), overTime = makeHistory();
let rangeSections = [];

function showSearch() {
  const text = state.get("q"), query = parseSearch(text), sections = [overTime, ...rangeSections];
  const nothing = document.getElementById("nothing");
  if (searchBox.value !== text)
    searchBox.value = text;
  for (const section of sections)
    section.node.hidden = section.link.hidden = !section.search(query);
  nothing.hidden = sections.some(({node}) => !node.hidden);
  nothing.textContent = text.trim() ? "Nothing matches the search." : "There are no stats.";
}

function showRange() {
  for (const {node, link} of rangeSections) {
    node.remove();
    link.remove();
  }
  rangeSections = makeSections(run.view(), baseline?.view());
  document.querySelector("nav").append(...rangeSections.map(({link}) => link));
  document.querySelector("main").append(...rangeSections.map(({node}) => node));
  showSearch();
}

showHeader(run.whole);
document.querySelector("nav").append(overTime.link);
document.querySelector("main").append(overTime.node);
showRange();

state.watch("q", showSearch);
state.watch("per", showRange);
state.watchAddress(showRange);
searchBox.addEventListener("input", () => state.set({q: searchBox.value}));
document.addEventListener("keydown", event => {
  if (event.key === "/" && event.target !== searchBox) {
    event.preventDefault();
    searchBox.select();
  }
});

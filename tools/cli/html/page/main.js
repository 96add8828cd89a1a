// Builds the page, and keeps it in step with the state.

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

function nameRange() {
  const {first, end, isWhole} = run.range(), notice = document.getElementById("range");
  notice.hidden = isWhole;
  if (!isWhole)
    notice.firstChild.textContent = spanName(run.periods[first].start, run.periods[end - 1].end);
}

const searchBox = document.getElementById("search"), overTime = new OverTime();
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
  nameRange();
  showSearch();
}

showHeader(run.whole);
document.querySelector("nav").append(overTime.link);
document.querySelector("main").append(overTime.node);
showRange();

state.watch(changed => ["from", "to", "per", "address"].some(name => changed.has(name))
  ? showRange() : changed.has("q") && showSearch());
document.querySelector("#range button").onclick = () => run.choose();
searchBox.addEventListener("input", () => state.set({q: searchBox.value}));
document.addEventListener("keydown", event => {
  if (event.key === "/" && event.target !== searchBox) {
    event.preventDefault();
    searchBox.select();
  }
});

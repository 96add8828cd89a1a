// The section of plots over time: which stats make a group, and which groups come first.

const CHARTS_PER_PAGE = 9;

function hasMoved({series, isGauge, detail}) {
  const {value, count, details} = series.figures;
  if (detail !== undefined)
    return details?.some(cells => cells?.[detail]);
  return isGauge ? value?.some(cell => cell !== null && !NOT_FINITE.has(cell))
    : (value ?? count)?.some(Boolean);
}

// Members with the same `measured` can be added up, and those of one `family` are.
function statMembers(series) {
  const {key, name = key, kind, unit, decimals, bounds} = series.stat;
  const [whole, ...details] = withDetails(statItem(series.stat));
  const measured = JSON.stringify([kind === "detailed" ? "counter" : kind, unit, decimals, bounds]);
  Object.assign(whole, {series, measured, family: name});
  details.forEach((item, detail) =>
    Object.assign(item, {series, detail, whole, measured: "detail", family: key}));
  return isTimerRoot(series.stat) ? [] : [whole, ...details].filter(hasMoved);
}

function ratioMembers(ratio) {
  const [key, , numerator, denominator, above, below] = ratio;
  const member = {...ratioItem(ratio), above, below, measured: "ratio", family: key.split("{")[0]};
  const hasValues = numerator !== null && denominator !== null &&
    run.periods.some((_, period) => Number.isFinite(ratioIn([member], period)));
  return hasValues ? [member] : [];
}

// A detailed stat that is found is plotted as the total of its details, and not again by itself.
function familiesOf(found) {
  const all = new Set(found), detailed = new Set(found.map(({whole}) => whole));
  return [...grouped(found, ({measured, family}) => measured + family).values()]
    .filter(members => members.length > 1 || !detailed.has(members[0]))
    .map(members => {
      const [{key, title, family, whole}] = members;
      const nameOf = member => member.key.slice(family.length).replace(/^\/|^\{|\}$/g, "");
      return {
        key: members.length > 1 || all.has(whole) ? family : title ?? key,
        members: members.map(member => ({...member, name: nameOf(member) || member.key})),
        whole: all.has(whole) ? [whole] : undefined,
      };
    });
}

// A timer's time is also its parent's, and a detail's count its stat's, so neither is added up.
function totalsOf(found) {
  const addable = found.filter(({kind}) => !["timer", "detail", "ratio"].includes(kind));
  return [...grouped(addable, ({measured}) => measured).values()]
    .filter(members => members.some(({family}) => family !== members[0].family))
    .map(members => ({key: `Total of ${members.length} matches`,
                      members: members.map(member => ({...member, name: member.key}))}));
}

// By the whole run, so that choosing a range does not take away the plot in which it was chosen.
function mostChangedFirst(charts) {
  const range = {first: 0, end: run.periods.length};
  let change;
  return charts
    .map(chart => ({chart, change: change = chart.follows ? change : chart.change(range)}))
    .sort((a, b) => b.change - a.change).map(({chart}) => chart);
}

function joiningNote({first, end}) {
  const periods = run.periods.slice(first, end);
  const intervals = periods.reduce((sum, period) => sum + period.intervals, 0);
  const lengths = periods.map(({seconds}) => seconds).sort((a, b) => a - b);
  return intervals === periods.length ? "" :
    ` ${intervals} intervals were joined into ${counted(periods.length, "period")} of about ` +
    `${duration(1e9 * lengths[lengths.length >> 1])}. Counts and maximums are exact; ` +
    "a rate or a percentile is that of its whole period.";
}

class OverTime extends PagedSection {
  constructor() {
    const note = html("p", {class: "note"}), grid = html("div", {class: "cards"});
    super("history", "Over time", html("div", {}, note, grid), [], CHARTS_PER_PAGE);
    Object.assign(this, {note, grid});
    this.members = run.snapshots > 1 && run.periods.length
      ? [...run.series.flatMap(statMembers), ...run.whole.ratios.flatMap(ratioMembers)] : [];
  }

  search(query) {
    const text = state.get("q").trim(), range = this.periods = run.range();
    const found = this.members.filter(member => matches(member, query));
    const [totals, charts] = [text ? totalsOf(found) : [], familiesOf(found)]
      .map(groups => groups.flatMap(chartsOf));
    const isRanked = totals.length + charts.length > CHARTS_PER_PAGE;

    this.found = [...totals, ...isRanked ? mostChangedFirst(charts) : charts];
    this.note.textContent = "Drag across a plot to see that time alone." +
      (isRanked ? " What changed most comes first." : "") + joiningNote(range);
    this.turnTo(text === this.text && this.first < this.found.length ? this.first : 0);
    this.text = text;
    return this.found.length > 0;
  }

  draw(charts) {
    const plots = () => [...this.grid.querySelectorAll("svg")];
    const focused = plots().indexOf(document.activeElement);
    this.grid.replaceChildren(...charts.map(({key, card}) => {
      const {note, plots: parts} = card(this.periods);
      const caption = html("figcaption", {}, ...named(key, note));
      return html("figure", {class: "panel"}, caption, ...parts);
    }));
    plots()[focused]?.focus({preventScroll: true});
  }
}

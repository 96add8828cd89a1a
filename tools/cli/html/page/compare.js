// The sections that compare a run with its baseline, by the figures that statreg diff compares.

const AMOUNTS = ["value", "count", "work"], LEVELS = ["mean", "p50", "p99"];

function statChanges(comparison, was, is) {
  const {kind, unit, isGauge, stat} = is ?? was;
  if (isGauge)
    return [["value", comparison.level(was?.stat ?? {}, is?.stat ?? {}, "value", unit)]];
  const unitOf = member => member === "value" || LEVELS.includes(member) ? unit : undefined;
  const levels = was && is && kind !== "detail" ? LEVELS : [];
  return [
    ...AMOUNTS.filter(member => member in stat)
      .map(member => [member, comparison.amount(was?.stat, is?.stat, member, unitOf(member))]),
    ...levels.filter(member => member in stat)
      .map(member => [member, comparison.level(was.stat, is.stat, member, unit)]),
  ];
}

// A key whose kind or unit has changed is another stat: one is removed and one added.
function statDifferences(comparison) {
  const all = ({items, ratios}) => [...ratios, ...items];
  const identity = ({key, kind, unit}) => JSON.stringify([key, kind, unit]);
  return paired(all(comparison.before), all(comparison.after), identity).flatMap(([was, is]) => {
    const {key, kind, unit, text} = is ?? was, fate = !was ? "added" : !is ? "removed" : undefined;
    return statChanges(comparison, was, is)
      .filter(([, change], i) => !change.isNone || fate && i === 0)
      .map(([member, change]) => ({key, kind, unit, text, member, change, fate}));
  });
}

function timerDifferences(comparison) {
  const [before, after] = [comparison.before, comparison.after].map(run => timersByName(run.nodes));
  return paired(before, after, ({name, isRoot}) => isRoot ? null : name).map(([was, is]) => {
    const known = timer => timer?.isMadeUp ? {...timer.stat, sum: null} : timer?.stat;
    const change = (member, unit) => comparison.amount(known(was), known(is), member, unit);
    const {name} = is ?? was, fate = !was ? "added" : !is ? "removed" : undefined;
    return {key: name, text: searchable(name), fate, change: change("self", "ns"),
            total: change("sum", "ns"), calls: change("count")};
  }).filter(({change, total, calls}) => !(change.isNone && total.isNone && calls.isNone));
}

function directed(change, text) {
  return html("span", {class: change.by > 0 ? "up" : change.by < 0 ? "down" : ""}, text);
}

function changeColumns(prefix) {
  const inCommonUnit = (change, value) =>
    value === null ? null : Number(value) * (UNITS.get(change.unit)?.size ?? 1);
  const side = (name, absence) => ({
    title: prefix + name,
    value: ({change}) => inCommonUnit(change, change[name]),
    show: ({change, fate}) => fate === absence ? "-" : change.shown(change[name]),
  });
  return [side("before", "added"), side("after", "removed"), {
    title: prefix + "change",
    value: ({change}) => inCommonUnit(change, change.by),
    show: ({change}) => directed(change, change.byText),
  }, fractionColumn("change %", "change")];
}

function fractionColumn(title, name) {
  return {
    title,
    value: item => item[name].fraction,
    show: item => item.fate ? html("span", {class: "note"}, item.fate)
      : directed(item[name], item[name].fractionText),
  };
}

function greatestFirst(items, size) {
  return items.sort((a, b) => size(b) - size(a) || 0);
}

// Stays in sight even if nothing differs, to say so.
class Differences extends Table {
  constructor(comparison, differ) {
    const items = greatestFirst(statDifferences(comparison),
                                ({change, fate}) => fate ? -1 : Math.abs(change.fraction));
    super("differences", "Differences", items, [
      keyColumn("key"), KIND, textColumn("figure", ({member}) => member), ...changeColumns(""),
      OTHER_UNIT]);
    this.node.querySelector(".scroller").hidden = !items.length;

    const {before, after, hasRates, isPerSecond} = comparison;
    const run = ({title, seconds}) =>
      visible(title) + (seconds > 0 ? ` (${duration(1e9 * seconds)})` : "");
    const verdict = items.length ? "" : differ ? " Only timers differ." : " Nothing differs.";
    this.explain(`Before is ${run(before)}, and after is ${run(after)}.${verdict}`);
    const box = html("input", {type: "checkbox", id: "per-second"});
    box.checked = isPerSecond;
    box.onchange = () => {
      state.set({per: box.checked ? "second" : ""});
      document.getElementById(box.id).focus();
    };
    if (hasRates)
      this.heading.firstChild.after(html("label", {}, box, " per second"));
  }

  search(query) {
    return super.search(query) || query.length === 0;
  }
}

function comparingSections(before, after) {
  const comparison = new Comparison(before, after);
  const timers =
    greatestFirst(timerDifferences(comparison), ({change}) => Math.abs(Number(change.by)));
  return [
    new Differences(comparison, timers.length > 0),
    ...before.nodes.length || after.nodes.length
      ? [new ChangeFlame("flame-change", "Flame difference", comparison)] : [],
    new Table("timer-differences", "Timer differences", timers,
              [keyColumn("name"), ...changeColumns("self "),
               fractionColumn("total change", "total"), fractionColumn("calls change", "calls")]),
  ];
}

// The sections that show the timer tree.

const OVER_WHOLE = "Percentages are of the root's total. They can pass 100%, as time was added " +
                   "up over several threads or processes.";
const MADE_UP = "A total marked ≥ is that of the timers under it, as its own was not recorded.";

const TIMER_TOTAL = {
  ...figureColumn("sum", "total"),
  show: item => [item.isMadeUp ? "≥ " : "", pointedFigure(item.stat, "sum", "ns")],
};

function percentColumn(member, title, whole) {
  const value = ({stat}) => stat[member] === null ? null : stat[member] / whole;
  return {title, value, show: item => percent(value(item))};
}

function timerTable(id, title, items, whole, columns, totals) {
  const table = new Table(id, title, items, [
    keyColumn(id === "names" ? "name" : "path"), countColumn("count", "calls"),
    TIMER_TOTAL, percentColumn("sum", "total %", whole),
    figureColumn("self"), percentColumn("self", "self %", whole),
    figureColumn("cpu", "CPU"), ...columns,
    textColumn("threads", ({stat}) => stat.parallel ? "parallel" : undefined),
  ], totals);
  const selves = items.reduce((sum, {stat}) => sum + stat.self, 0);
  const notes = [selves > 1.0005 * whole && OVER_WHOLE,
                 items.some(({isMadeUp}) => isMadeUp) && MADE_UP].filter(Boolean);
  return notes.length ? table.explain(notes.join(" ")) : table;
}

function timerTotals(items) {
  const total = {key: `Total of ${items.length}`, unit: "ns"};
  return items.length > 1 ? [{...total, ...mergedTimers(items.map(({node}) => node))}] : [];
}

function timerSections(nodes) {
  if (!nodes.length)
    return [];
  const item = ({stat, isMadeUp}, key, text) =>
    ({stat, isMadeUp, key, text, kind: "timer", unit: "ns"});
  const names = timersByName(nodes).map(each => item(each, each.name, searchable(each.name)));
  const paths = nodes.map(node => {
    const path = timerPath(node.key), text = searchable(node.key, path.join("/"), pathText(path));
    return {...item(node, pathText(path), text), node};
  });
  const whole = nodes[0].stat.sum;
  return [
    new Flame("flame", "Flame graph", nodes, "zoom"),
    timerTable("names", "Timers by name", names, whole, []),
    timerTable("timers", "Timers by path", paths, whole,
               ["mean", "min", "max"].map(member => figureColumn(member)), timerTotals),
  ];
}

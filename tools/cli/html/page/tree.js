// The timers among some stats as a tree, by the rules of <statreg/tree.h>.

// A scope's CPU time is a stat of its own, with the timer's path as a label.
const SCOPE_CPU = "statreg/scope_cpu{";

function isInTree({kind, key}) {
  return kind === "timer" || kind === "avg" && key.startsWith(SCOPE_CPU);
}

function addCpuTimes(nodes, stats) {
  const measured = stats.filter(stat => stat.kind !== "timer" && isInTree(stat) && stat.count);
  const byKey = grouped(measured, ({key}) => "timer/" + new Map(labelsOf(key)).get("path"));
  for (const {key, stat} of nodes.filter(node => byKey.has(node.key)))
    stat.cpu = byKey.get(key).reduce((cpu, {sum}) => cpu + sum, 0);
}

function timerPath(key) {
  return key.split("/").slice(1).map(name => name.replace(/%2[F5]/g, decodeURIComponent));
}

// Names may hold slashes, so another mark stands between them.
function pathText(names) {
  return names.length ? names.join(" › ") : "root";
}

function ancestry(node) {
  const path = [];
  for (; node; node = node.parent)
    path.push(node);
  return path.reverse();
}

// Leaves out those that lie under another, whose total already holds their time.
function outermost(nodes) {
  let end = 0;
  return nodes.slice().sort((a, b) => a.index - b.index).filter(node => {
    const isOuter = node.index >= end;
    end = Math.max(end, node.end);
    return isOuter;
  });
}

function depthFirst(root) {
  const nodes = [], waiting = [root];
  for (let node; (node = waiting.pop());) {
    node.index = nodes.push(node) - 1;
    node.children = [...node.byName.values()].sort((a, b) => a.name < b.name ? -1 : 1);
    for (let i = node.children.length; i-- > 0;)
      waiting.push(node.children[i]);
  }
  return nodes;
}

// A node that has no timer of its own `isMadeUp`: all that is known is its children's time.
// Children that ran on several threads can outweigh their parent's total, so a node also has a
// `weight`: its self time and that of all under it.
function deriveFigures(node) {
  const inner = summed(node.children.map(({stat}) => stat), "sum"), own = node.timers;
  node.isMadeUp = own.length === 0;
  node.stat = node.isMadeUp ? {count: null, ...inner, self: null}
    : own.length === 1 ? {...own[0]} : {...summed(own, "count"), ...summed(own, "sum")};
  const {stat} = node;
  if (!node.isMadeUp) {
    const self = decimalDifference(digitsOf(stat, "sum"), digitsOf(inner, "sum"));
    Object.assign(stat, figureMembers("self", self.startsWith("-") ? "0" : self));
  }
  for (const member of ["mean", "min", "max"])
    stat[member] = stat.count ? stat[member] ?? null : null;
  node.weight = stat.self + weightOf(node.children);
  node.end = node.children.at(-1)?.end ?? node.index + 1;
}

// Returns the nodes depth first, or none if there are no timers.
function timerTree(stats) {
  const made = (name, parent) => {
    const key = parent ? `${parent.key}/${name.replace(/[/%]/g, encodeURIComponent)}` : "timer";
    return {name, key, parent, byName: new Map(), timers: []};
  };
  const root = made("root");
  const timers = stats.filter(({kind}) => kind === "timer");
  for (const stat of timers.filter(({count, sum, parallel}) => count || sum || parallel)) {
    let node = root;
    for (const name of timerPath(stat.key)) {
      if (!node.byName.has(name))
        node.byName.set(name, made(name, node));
      node = node.byName.get(name);
    }
    node.timers.push(stat);
  }
  const nodes = root.timers.length || root.byName.size ? depthFirst(root) : [];
  nodes.slice().reverse().forEach(deriveFigures);
  addCpuTimes(nodes, stats);
  return nodes;
}

// Time that nested nodes have in common counts once. That of made-up nodes is a lower bound.
function mergedTimers(nodes) {
  const statsOf = some => some.map(({stat}) => stat), outer = outermost(nodes);
  const measured = outermost(nodes.filter(({stat}) => "cpu" in stat));
  const recorded = nodes.filter(node => !node.isMadeUp);
  const own = statsOf(recorded.length ? recorded : nodes);
  const stat = {
    ...summed(own, "count"), ...summed(own, "self"),
    ...summed(statsOf(outer), "sum"), ...measured.length ? summed(statsOf(measured), "cpu") : {},
    parallel: nodes.some(node => node.stat.parallel),
  };
  return {stat, isMadeUp: outer.some(({isMadeUp}) => isMadeUp)};
}

// The root, then each name by its self time.
function timersByName(nodes) {
  const merge = group => ({name: group[0].name, isRoot: !group[0].parent, ...mergedTimers(group)});
  const names = [...grouped(nodes.slice(1), ({name}) => name).values()].map(merge);
  names.sort((a, b) => b.stat.self - a.stat.self);
  return nodes.length ? [merge([nodes[0]]), ...names] : [];
}

function weightOf(nodes) {
  return nodes.reduce((sum, {weight}) => sum + weight, 0);
}

// The differential flame graph. It has the timers of both runs, so what has gone can be seen too.

function unitedTree(comparison) {
  const pairs = new Map(paired(comparison.before.nodes, comparison.after.nodes, ({key}) => key)
    .map(([was, is]) => [(is ?? was).key, [was, is]]));
  const nodes = timerTree([...pairs.keys()].map(key => ({key, kind: "timer", count: 1, sum: 0})));
  for (const node of nodes.slice().reverse()) {
    const [was, is] = pairs.get(node.key).map(each => each?.stat);
    node.isMadeUp = pairs.get(node.key).some(each => each?.isMadeUp);
    node.total = comparison.amount(was, is, "sum", "ns");
    node.self = comparison.amount(was, is, "self", "ns");
    node.calls = comparison.amount(was, is, "count");
    node.fate = !was ? "added" : !is ? "removed" : undefined;
    node.weight =
      Math.max(Number(node.self.before), Number(node.self.after)) + weightOf(node.children);
  }
  return nodes;
}

class ChangeFlame extends Flame {
  constructor(id, title, comparison) {
    const nodes = unitedTree(comparison);
    super(id, title, nodes, "change-zoom");
    this.greatest = nodes.reduce((most, {self}) => Math.max(most, Math.abs(Number(self.by))), 0);
    this.explain("Red frames have more self time than in the baseline, and blue ones less. A " +
                 "width is the greater of the two times, and a percentage is the total's change.");
  }

  label({name, fate, total}) {
    const isTold = !total.isNone && Number.isFinite(total.fraction);
    return [visible(name), fate ?? (isTold && total.fractionText)].filter(Boolean).join(" ");
  }

  // A square root keeps small changes from fading away.
  paint(frame, {self}) {
    const by = Number(self.by), strength = Math.sqrt(Math.abs(by) / this.greatest) || 0;
    frame.classList.add(by > 0 ? "more" : by < 0 ? "less" : "same");
    frame.style.setProperty("--strength", Math.round(100 * strength) + "%");
  }

  describe(node) {
    return node.isMadeUp ? [`total, or that of the timers under it, ${node.total.text}`]
      : ["total", "self", "calls"].map(name => `${name} ${node[name].text}`);
  }

  describeRest(nodes) {
    const sum = side => nodes.reduce((sum, {total}) => sum + Number(total[side]), 0);
    return new Change(sum("before"), sum("after"), "ns", this.root.total.suffix).text;
  }

  describeFound(nodes) {
    return `The matches took ${this.describeRest(nodes)}.`;
  }
}

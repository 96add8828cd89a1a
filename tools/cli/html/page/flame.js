// The flame graph, root on top. Frames that are too thin to see are drawn as one.

const FRAME_HEIGHT = 24, MOST_LEVELS = 40, THINNEST_FRACTION = 0.002;

function warmHue(name) {
  return [...name].reduce((hue, letter) => (hue * 31 + letter.codePointAt(0)) % 47, 0) + 2;
}

// A frame's width is its node's `weight`. The state holds the key of the frame on top.
class Flame extends Section {
  constructor(id, title, nodes, stateName) {
    const trail = html("div", {class: "trail name"}), frames = html("div", {class: "frames"});
    const note = html("div", {class: "note"});
    super(id, title, html("div", {class: "panel flame"}, trail, frames, note));
    Object.assign(this, {trail, frames, note, nodes, stateName, root: nodes[0]});
    this.focus = timerPath(state.get(stateName))
      .reduce((node, name) => node?.byName.get(name), this.root) ?? this.root;
    for (const node of nodes)
      node.text = searchable(node.name);

    addTip(frames, event => event.target.tip);
    frames.addEventListener("pointerdown", ({pointerType}) => { this.pointer = pointerType; });
    frames.addEventListener("focusout", () => { this.pressed = undefined; });
    frames.addEventListener("click", event => this.press(event));
    this.node.addEventListener("keydown", event => {
      if (event.key === "Escape")
        this.zoom(this.root);
    });
  }

  label(node) {
    return visible(node.name);
  }

  paint(frame, node) {
    frame.style.setProperty("--hue", warmHue(node.name));
  }

  describe({stat, isMadeUp}) {
    const fraction = stat.sum / this.root.stat.sum;
    const total = `${figure(stat.sum, "ns")}, ${percent(fraction)} of the root`;
    const threads = fraction > 1 ? ["added up over threads or processes"] : [];
    return isMadeUp ? [`total at least ${total}`, ...threads] : [
      `total ${total}`, ...threads, `self ${figure(stat.self, "ns")}`,
      ..."cpu" in stat ? [`CPU ${figure(stat.cpu, "ns")}`] : [],
      counted(exact(stat, "count"), "call") + (stat.parallel ? ", parallel" : ""),
    ];
  }

  describeRest(nodes) {
    return `${figure(weightOf(nodes), "ns")} in all`;
  }

  describeFound(nodes) {
    return `The matches hold ${percent(weightOf(nodes) / this.root.weight)} of the time.`;
  }

  search(query) {
    for (const node of this.nodes)
      node.found = query.length > 0 && matches(node, query);
    const found = outermost(this.nodes.filter(node => node.found));
    this.frames.classList.toggle("searching", found.length > 0);
    this.note.textContent = found.length ? this.describeFound(found)
      : "Click a frame, or tap it twice, to zoom in. A name above or Escape zooms out.";
    this.draw();
    return found.length > 0 || query.length === 0;
  }

  // A finger cannot hover, so its first tap only shows the tip.
  press({target, detail}) {
    const isFirstTap = detail > 0 && this.pointer === "touch" && target !== this.pressed;
    this.pressed = target;
    if (target.leadsTo && !isFirstTap)
      this.zoom(target.leadsTo);
  }

  zoom(node) {
    this.focus = node;
    state.set({[this.stateName]: node.parent ? node.key : ""}, {isStep: true});
    this.draw();
    this.frames.firstChild.focus({preventScroll: true});
    tip.hide(); // last, as the focus brings up a tip of its own
  }

  draw() {
    this.trail.replaceChildren(...ancestry(this.focus).map(node => {
      const button = html("button", {}, visible(node.name));
      return Object.assign(button, {disabled: node === this.focus, onclick: () => this.zoom(node)});
    }));
    this.frames.replaceChildren();
    this.frames.style.height = FRAME_HEIGHT * this.drawNode(this.focus, 0, 0, 1) + "px";
  }

  // `left` and `width` are fractions of the whole width.
  addFrame(label, level, left, width) {
    const frame = html("button", {class: "frame", "aria-label": label}, width > 0.02 ? label : "");
    frame.style.top = FRAME_HEIGHT * level + "px";
    frame.style.left = 100 * left + "%";
    frame.style.width = 100 * width + "%";
    return this.frames.appendChild(frame);
  }

  // Returns how many levels are in use.
  drawNode(node, level, left, width) {
    const frame = this.addFrame(this.label(node), level, left, width);
    frame.classList.toggle("found", node.found);
    this.paint(frame, node);
    frame.leadsTo = node;
    frame.tip = [visible(node.name), ...this.describe(node)].join("\n");

    const rest = [];
    let levels = level + 1;
    for (const child of node.children) {
      const fraction = child.weight / this.focus.weight;
      if (fraction >= THINNEST_FRACTION && level + 1 < MOST_LEVELS) {
        levels = Math.max(levels, this.drawNode(child, level + 1, left, fraction));
        left += fraction;
      } else if (fraction > 0) {
        rest.push(child);
      }
    }
    return rest.length ? Math.max(levels, this.drawRest(rest, level + 1, left)) : levels;
  }

  // A click goes to the heaviest of the nodes, or of those that the search found.
  drawRest(nodes, level, left) {
    const found = nodes.filter(node => node.found), label = `${nodes.length} more`;
    const frame = this.addFrame(label, level, left, weightOf(nodes) / this.focus.weight);
    frame.classList.add("rest");
    frame.classList.toggle("found", found.length > 0);
    frame.tip = `${label}, ${this.describeRest(nodes)}`;
    frame.leadsTo = (found.length ? found : nodes)
      .reduce((best, node) => node.weight > best.weight ? node : best);
    return level + 1;
  }
}

// The flame graph, root on top. Frames that are too thin to see are drawn as one.

const FRAME_HEIGHT = 24, MOST_LEVELS = 40, THINNEST_SHARE = 0.002;

// Takes nodes in depth-first order. Children that ran on several threads can outweigh their
// parent's total, so a node's width is its `weight`: its self time and that of all under it.
function linkNodes(nodes) {
  const path = [];
  for (const node of nodes) {
    Object.assign(node, {parent: path[node.depth - 1], children: [], weight: node.self});
    node.parent?.children.push(node);
    path[node.depth] = node;
  }
  for (const node of nodes.slice(1).reverse())
    node.parent.weight += node.weight;
}

function ancestry(node) {
  const path = [];
  for (; node; node = node.parent)
    path.push(node);
  return path.reverse();
}

function warmHue(name) {
  return [...name].reduce((hue, letter) => (hue * 31 + letter.codePointAt(0)) % 47, 0) + 2;
}

class Flame extends Section {
  constructor(id, title, nodes) {
    const trail = html("div", {class: "trail name"}), frames = html("div", {class: "frames"});
    const note = html("div", {class: "note"});
    super(id, title, html("div", {class: "panel"}, trail, frames, note));
    Object.assign(this, {trail, frames, note, nodes, root: nodes[0], focus: nodes[0]});
    linkNodes(nodes);
    addTip(frames, event => event.target.tip);
    this.node.addEventListener("keydown", event => {
      if (event.key === "Escape")
        this.zoom(this.root);
    });
  }

  search(words) {
    let weight = 0, any = false;
    for (const node of this.nodes) {
      node.found = words.length > 0 && matches(node, words);
      node.underFound = node.parent?.found || node.parent?.underFound;
      weight += node.found && !node.underFound ? node.weight : 0;
      any ||= node.found;
    }
    this.frames.classList.toggle("searching", any);
    this.note.textContent = any
      ? `The matches hold ${percent(weight / this.root.weight)} of the time.`
      : "Click a frame to zoom in, and a name above or Escape to zoom out.";
    this.draw();
    return any || words.length === 0;
  }

  zoom(node) {
    this.focus = node;
    this.draw();
    this.frames.firstChild.focus({preventScroll: true});
  }

  draw() {
    this.trail.replaceChildren(...ancestry(this.focus).map(node => {
      const button = html("button", {}, visible(node.name));
      return Object.assign(button, {disabled: node === this.focus, onclick: () => this.zoom(node)});
    }));
    this.frames.replaceChildren();
    this.frames.style.height = FRAME_HEIGHT * this.drawNode(this.focus, 0, 0, 1) + "px";
  }

  // `left` and `width` are shares of the whole width.
  addFrame(label, level, left, width) {
    const frame = html("button", {class: "frame", "aria-label": label}, width > 0.02 ? label : "");
    frame.style.top = FRAME_HEIGHT * level + "px";
    frame.style.left = 100 * left + "%";
    frame.style.width = 100 * width + "%";
    return this.frames.appendChild(frame);
  }

  // Returns how many levels are in use.
  drawNode(node, level, left, width) {
    const frame = this.addFrame(visible(node.name), level, left, width);
    frame.classList.toggle("found", node.found);
    frame.style.setProperty("--hue", warmHue(node.name));
    frame.onclick = () => this.zoom(node);
    frame.tip = [
      visible(node.name),
      `total ${figure(node.total, "ns")}, ${percent(node.total / this.root.total)} of the root`,
      `self ${figure(node.self, "ns")}`,
      counted(exact(node, "count"), "call") + (node.parallel ? ", parallel" : ""),
    ].join("\n");

    const rest = [];
    let levels = level + 1;
    for (const child of node.children) {
      const share = child.weight / this.focus.weight;
      if (share >= THINNEST_SHARE && level + 1 < MOST_LEVELS) {
        levels = Math.max(levels, this.drawNode(child, level + 1, left, share));
        left += share;
      } else if (share > 0) {
        rest.push(child);
      }
    }
    return rest.length ? Math.max(levels, this.drawRest(rest, level + 1, left)) : levels;
  }

  // A click goes to the heaviest of the nodes, or of those that the search found.
  drawRest(nodes, level, left) {
    const weight = nodes.reduce((sum, node) => sum + node.weight, 0);
    const found = nodes.filter(node => node.found), label = `${nodes.length} more`;
    const frame = this.addFrame(label, level, left, weight / this.focus.weight);
    frame.classList.add("rest");
    frame.classList.toggle("found", found.length > 0);
    frame.tip = `${label}, ${figure(weight, "ns")} in all`;
    frame.onclick = () => this.zoom((found.length ? found : nodes)
      .reduce((best, node) => node.weight > best.weight ? node : best));
    return level + 1;
  }
}

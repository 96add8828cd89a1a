// What all plots have: a frame, a scale of values, and a cursor that explains what is under it.

const PLOT = {width: 390, height: 150, left: 56, right: 378, top: 14, bottom: 132};

// Halving first keeps the distance between extreme doubles finite.
function linear(low, high, from, to) {
  return value => from + (to - from) * ((value / 2 - low / 2) / (high / 2 - low / 2));
}

// The least round number that is `rough` or more, as the unit will show it.
function roundStep(rough, unit) {
  if (unit === "bytes")
    return 2 ** Math.ceil(Math.log2(rough));
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * [1, 2, 5, 10].find(multiple => power * multiple >= rough);
}

function multiples(step, low, high) {
  const first = Math.ceil(low / step), count = Math.floor(high / step) - first + 1;
  return Array.from({length: count}, (_, i) => (first + i) * step);
}

function endsOf(values) {
  return values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)],
                       [Infinity, -Infinity]);
}

// A scale has `y` to position a value, and `ticks`, each a value and its label. This one holds 0.
function linearScale(values, unit, leastStep = 1e-300) {
  const [low, most] = endsOf([0, ...values]), high = most || (low ? 0 : 1);
  const step = roundStep(Math.max(high / 4 - low / 4, leastStep), unit);
  const ceiling = Math.min(Math.ceil(high / step) * step, Number.MAX_VALUE);
  return {y: linear(low, ceiling, PLOT.bottom, PLOT.top),
          ticks: multiples(step, low, ceiling).map(tick => [tick, shortFigure(tick, unit)])};
}

// Logarithmic where a spike would press the other values flat.
function wideScale(values, unit) {
  const [least, most] = endsOf(values), base = unit === "bytes" ? 4 : 10;
  if (!(least > 0 && most > 30 * least))
    return linearScale(values, unit);
  const power = value => Math.log(value) / Math.log(base);
  const low = Math.floor(power(least)), high = Math.ceil(power(most));
  const y = linear(low, high, PLOT.bottom, PLOT.top);
  return {y: value => y(power(value)),
          ticks: multiples(Math.ceil((high - low) / 5), low, high)
            .map(each => [base ** each, shortFigure(base ** each, unit)])};
}

class Plot {
  constructor(description, {y, ticks}, height = PLOT.height) {
    this.y = y;
    this.node = svg("svg", {class: "plot", viewBox: `0 0 ${PLOT.width} ${height}`, role: "img",
                            tabindex: 0, "aria-label": description});
    for (const [tick, label] of ticks) {
      this.add("line", {class: "grid", x1: PLOT.left, x2: PLOT.right, y1: y(tick), y2: y(tick)});
      this.add("text", {x: PLOT.left - 6, y: y(tick) + 3, "text-anchor": "end"}, label);
    }
  }

  add(tag, attributes, ...children) {
    return this.node.appendChild(svg(tag, attributes, ...children));
  }

  label(x, text) {
    this.add("line", {class: "grid", x1: x, x2: x, y1: PLOT.bottom, y2: PLOT.bottom + 4});
    this.add("text", {x, y: PLOT.bottom + 15, "text-anchor": "middle"}, text);
  }

  // Returns a function that stretches the band over two spans, or without any hides it.
  addBand(name) {
    const band = this.add("rect", {class: name, y: PLOT.top, height: PLOT.bottom - PLOT.top});
    return (...spans) => {
      const [x, right] = spans[0] ? endsOf(spans.flatMap(span => [span.left, span.right])) : [0, 0];
      filled(band, {x, width: spans[0] ? Math.max(right - x, 1) : 0}, []);
    };
  }

  // Where a pointer's event is, in the plot's own coordinates.
  pointOf({clientX, clientY}) {
    const box = this.node.getBoundingClientRect(), zoom = PLOT.width / box.width;
    return {x: (clientX - box.left) * zoom, y: (clientY - box.top) * zoom};
  }

  // Each span has a `left` and a `right`. The cursor is at number `current`. `describe` gets that
  // span, and the pointer's height if there is one.
  explain(spans, describe) {
    const showCursor = this.addBand("cursor");
    const moveCursor = (index, y) => {
      this.current = index < 0 ? this.current : index;
      showCursor(spans[index]);
      return spans[index] && describe(spans[index], y);
    };
    this.current = 0;
    addTip(this.node, event => {
      if (!event.pointerType)
        return moveCursor(this.current);
      const {x, y} = this.pointOf(event);
      return moveCursor(spans.findIndex(({left, right}) => left <= x && x < right), y);
    });
    this.node.addEventListener("keydown", event => {
      const step = {ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10,
                    Home: -Infinity, End: Infinity}[event.key];
      if (!step || event.altKey)
        return;
      event.preventDefault();
      tip.show(moveCursor(Math.max(0, Math.min(this.current + step, spans.length - 1))), event);
    });
  }
}

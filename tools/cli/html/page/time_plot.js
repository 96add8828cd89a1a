// A plot of the chosen periods, in which the reader can choose fewer.

const LEAST_DRAG = 4;

class TimePlot extends Plot {
  constructor(description, scale, range) {
    super(description, scale, PLOT.height + 12);
    const periods = run.periods.slice(range.first, range.end);
    const {start} = periods[0], end = Math.max(periods.at(-1).end, start + 0.001);
    const x = linear(start, end, PLOT.left, PLOT.right);
    this.spans = periods.map((period, i) =>
      ({...period, i, period: range.first + i, left: x(period.start), right: x(period.end)}));
    this.node.classList.add("timed");
    labelTimes(this, x, start, end);
  }

  // `values` has a number or null for each span, as may `lows` and `highs`.
  addLine({values, lows, highs}, style, isFilled) {
    const at = value => this.y(value).toFixed(1);
    let curve = "", area = "", reach = "", lastRight;
    for (const {i, left, right} of this.spans) {
      const from = left.toFixed(2), to = right.toFixed(2);
      if (highs?.[i] > lows?.[i] && Number.isFinite(highs[i] + lows[i]))
        reach += `M${from} ${at(lows[i])}V${at(highs[i])}H${to}V${at(lows[i])}Z`;
      if (values[i] === null)
        continue;
      curve += `${left === lastRight ? "L" : "M"}${from} ${at(values[i])}H${to}`;
      area += isFilled ? `M${from} ${at(0)}V${at(values[i])}H${to}V${at(0)}Z` : "";
      lastRight = right;
    }
    for (const [name, d] of Object.entries({area, reach, curve}).filter(([, d]) => d))
      this.add("path", {class: `${name} ${style}`, d});
  }

  // Call this last, as the cursor lies over all else.
  finish(describe) {
    this.explain(this.spans, (span, y) =>
      `${spanName(span.start, span.end)}\n${describe(span, y)}`);
    this.showChoice = this.addBand("choice");
    this.chooseByDragging();
    this.chooseByKeys();
    return this.node;
  }

  choose(...spans) {
    const [first, last] = endsOf(spans.map(({period}) => period));
    this.showChoice();
    run.choose({first, end: last + 1});
  }

  chooseByDragging() {
    let startX;
    const dragged = event => {
      const {x} = this.pointOf(event), [from, to] = endsOf([startX, x]);
      return to - from > LEAST_DRAG
        ? this.spans.filter(({left, right}) => right > from && left < to) : [];
    };
    const stop = () => {
      startX = undefined;
      this.showChoice();
    };
    this.node.addEventListener("pointerdown", event => {
      if (event.button !== 0)
        return;
      startX = this.pointOf(event).x;
      this.node.setPointerCapture(event.pointerId);
    });
    this.node.addEventListener("pointermove", event => {
      if (startX !== undefined)
        this.showChoice(...dragged(event));
    });
    this.node.addEventListener("pointerup", event => {
      const spans = dragged(event);
      stop();
      if (spans.length)
        this.choose(...spans);
    });
    this.node.addEventListener("pointercancel", stop);
  }

  // The cursor has moved by the time that this hears of a key.
  chooseByKeys() {
    let anchor, before = this.current;
    this.node.addEventListener("pointermove", () => { before = this.current; });
    this.node.addEventListener("keydown", event => {
      if (event.key === "Enter")
        this.choose(this.spans[anchor ?? this.current], this.spans[this.current]);
      else if (event.key === "Escape")
        run.choose();
      if (this.current !== before || event.key === "Escape")
        anchor = event.shiftKey ? anchor ?? before : undefined;
      before = this.current;
      this.showChoice(this.spans[anchor], this.spans[this.current]);
    });
  }
}

// Each line has a `name`, a `style` and what `addLine` takes. `show` spells a value.
function linesPlot(description, lines, range, {unit, show, scale = linearScale}) {
  const numbers = lines.flatMap(({values, lows = [], highs = []}) => [values, lows, highs].flat());
  const plot = new TimePlot(description, scale(numbers.filter(Number.isFinite), unit), range);
  for (const line of lines.toReversed())
    plot.addLine(line, line.style, lines.length === 1 && scale === linearScale);

  const describe = ({name, values, lows, highs, isBound}, i) =>
    (lines.length > 1 ? `${visible(name)}  ` : "") + (isBound?.(i) ? "at most " : "") +
    show(values[i]) + (highs?.[i] > lows?.[i] ? ` (${show(lows[i])} to ${show(highs[i])})` : "");
  const node = plot.finish(({i}) => lines.map(line => describe(line, i)).join("\n"));
  const legend = lines.map(({name, style}) => html("li", {class: style}, visible(name)));
  return lines.length > 1 ? [node, html("ul", {class: "legend"}, ...legend)] : [node];
}

// Histograms, and rates over time.

const PLOT = {width: 390, height: 150, left: 56, right: 378, top: 14, bottom: 132};
const MOST_BARS = 48;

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

// Axes whose height holds 0 and the values. `y` positions a value.
class Plot {
  constructor(description, values, unit, leastStep = 1e-300) {
    const low = Math.min(0, ...values), high = Math.max(0, ...values) || (low ? 0 : 1);
    const step = roundStep(Math.max(high / 4 - low / 4, leastStep), unit);
    const ceiling = Math.min(Math.ceil(high / step) * step, Number.MAX_VALUE);
    this.y = linear(low, ceiling, PLOT.bottom, PLOT.top);
    this.node = svg("svg", {
      viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": description});
    for (const tick of multiples(step, low, ceiling)) {
      const y = this.y(tick);
      this.add("line", {class: "grid", x1: PLOT.left, x2: PLOT.right, y1: y, y2: y});
      this.add("text", {x: PLOT.left - 6, y: y + 3, "text-anchor": "end"}, shortFigure(tick, unit));
    }
  }

  add(tag, attributes, ...children) {
    return this.node.appendChild(svg(tag, attributes, ...children));
  }

  label(x, text) {
    this.add("line", {class: "grid", x1: x, x2: x, y1: PLOT.bottom, y2: PLOT.bottom + 4});
    this.add("text", {x, y: PLOT.bottom + 15, "text-anchor": "middle"}, text);
  }

  // Each span has a `left` and a `right`.
  explain(spans, describe) {
    const cursor = this.add("rect", {class: "cursor", y: PLOT.top, height: PLOT.bottom - PLOT.top});
    this.node.addEventListener("pointerleave", () => cursor.removeAttribute("width"));
    addTip(this.node, event => {
      const box = this.node.getBoundingClientRect();
      const x = (event.clientX - box.left) * PLOT.width / box.width;
      const span = spans.find(({left, right}) => left <= x && x < right);
      filled(cursor, {x: span?.left ?? 0, width: span ? span.right - span.left : 0}, []);
      return span && describe(span);
    });
  }
}

// A bar holds the values above one edge, up to the next. Edges are always bounds of buckets, so the
// counts are exact. Each kind of axis gives `edges`, `ticks`, and `x` to position a value.

function ownBucketsAxis({bounds, buckets, min, max}) {
  const first = buckets[0].index, end = buckets.at(-1).index + 1;
  const stride = Math.ceil((end - first) / MOST_BARS);
  const edges = [first ? bounds[first - 1] : min - 1];
  for (let index = first; index < end; index += stride)
    edges.push(bounds[Math.min(index + stride, end) - 1] ?? max);

  const scale = linear(0, edges.length - 1, PLOT.left, PLOT.right);
  const x = value => {
    const bar = Math.max(edges.findIndex(edge => edge >= value), 1) - 1;
    return scale(bar + (value - edges[bar]) / (edges[bar + 1] - edges[bar] || 1));
  };
  const every = Math.ceil(edges.length / 8);
  return {edges, x, ticks: edges.filter((_, i) => (i || first) && i % every === 0)};
}

// There are 64 automatic buckets from each power of two to the next.
function bucketWidth(value) {
  return 2 ** Math.max(0, Math.floor(Math.log2(value)) - 6);
}

function linearAxis({min, max, unit}) {
  const width = Math.max(bucketWidth(max), 2 ** Math.ceil(Math.log2((max - min) / MOST_BARS)));
  const edges = multiples(width, min - 2 * width, max + 2 * width);
  const low = edges[0], high = edges.at(-1);
  const step = roundStep(Math.max((high - low) / 6, 1), unit);
  const ticks = multiples(step, Math.max(low + 1, 0), high);
  return {edges, ticks, x: linear(low, high, PLOT.left, PLOT.right), centre: width === 1 ? 0.5 : 0};
}

function logarithmicAxis({min, max, unit}) {
  const start = Math.max(min - 1, 1), octaves = Math.log2(max / start);
  const step = 2 ** Math.ceil(Math.log2(octaves / MOST_BARS));
  const bounds = multiples(step, Math.log2(start) - step, Math.log2(max) + step).map(power => {
    const width = bucketWidth(2 ** power);
    return Math.round(2 ** power / width) * width;
  });
  const edges = [...new Set(bounds[0] < min ? bounds : [min - 1, ...bounds])];
  const low = edges[0], high = edges.at(-1), base = unit === "bytes" ? 4 : 10;
  const power = value => Math.log(Math.max(value, (value + 3) / 4)) / Math.log(base);
  const scale = linear(power(low), power(high), PLOT.left, PLOT.right);
  const every = Math.ceil((power(high) - power(low)) / 6);
  const ticks = multiples(every, Math.max(power(low), 0), power(high)).map(each => base ** each);
  return {edges, ticks, x: value => scale(power(value))};
}

function histogramCard({stat}) {
  // The axis is in the whole steps that a real histogram keeps.
  const scale = 10 ** (stat.decimals ?? 0), steps = value => Math.round(value * scale);
  const {unit} = stat, bounds = stat.bounds?.map(steps);
  // Where an extreme is unknown, its bound does for the axis.
  const min = steps(stat.min ?? stat.min_bound), max = steps(stat.max ?? stat.max_bound);
  const isWide = max > Math.max(30 * min, 128);
  const axis = bounds ? ownBucketsAxis : isWide ? logarithmicAxis : linearAxis;
  const {edges, ticks, x, centre = 0} =
    axis({...stat, bounds, min, max, unit: stat.decimals ? undefined : unit});
  const bars = edges.slice(1).map((high, i) =>
    ({low: edges[i], high, left: x(edges[i]), right: x(high), count: 0n}));
  for (const bucket of stat.buckets) {
    const bar = bars.find(({high}) => Math.min(steps(bucket.le), max) <= high) ?? bars.at(-1);
    bar.count += BigInt(exact(bucket, "count"));
  }

  const plot = new Plot("Samples by value", bars.map(({count}) => Number(count)), undefined, 1);
  for (const {left, right, count} of bars.filter(bar => bar.count)) {
    const height = Math.max(PLOT.bottom - plot.y(Number(count)), 1);
    const width = Math.max(right - left - 1, 1);
    plot.add("rect", {class: "bar", x: left + 0.5, y: PLOT.bottom - height, width, height});
  }
  for (const tick of ticks)
    plot.label(x(tick - centre), shortFigure(tick / scale, unit));
  for (const [name, dx] of [["p50", -13], ["p99", 13]]) {
    const at = x(stat[name] * scale - centre);
    plot.add("line", {class: "quantile", x1: at, x2: at, y1: PLOT.top - 12, y2: PLOT.bottom});
    plot.add("text", {class: "quantile", x: at, dx, y: PLOT.top - 4}, name);
  }
  plot.explain(bars.filter(bar => bar.count), ({low, high, count}) => {
    const ends = [Math.max(low + 1, min), Math.min(high, max)]
      .map(end => figure(end / scale, unit));
    return `${[...new Set(ends)].join(" to ")}\n${counted(count, "sample")}, ` +
           percent(Number(count) / stat.count);
  });

  const note = [counted(exact(stat, "count"), "sample"),
                ...["p50", "p99"].map(name => `${name} ${figure(stat[name], unit)}`)];
  return {note: note.join(" · "), plot: plot.node};
}

// In seconds. Longer steps are whole days.
const CLOCK_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200];
const DAY_MS = 86400e3;

function labelTimes(plot, x, start, end) {
  const rough = Math.max((end - start) / 4, 1);
  const clockStep = CLOCK_STEPS.find(seconds => 1000 * seconds >= rough);
  const step = rough <= 500 ? roundStep(rough)
    : clockStep ? 1000 * clockStep : Math.ceil(rough / DAY_MS) * DAY_MS;
  // Which part of 2001-02-03T04:05:06.789Z tells the ticks apart.
  const part = step < 1000 ? [14, 23] : step < 60e3 ? [11, 19] : step < DAY_MS ? [11, 16] : [0, 10];
  for (const tick of multiples(step, start, end))
    plot.label(x(tick), new Date(tick).toISOString().slice(...part));
}

// values[i] holds from times[i] to times[i + 1], and is null where nothing is known.
function historyCard({stat, kind, isGauge, values, ...item}, times) {
  const isTotal = !isGauge && "value" in stat;
  const unit = isGauge || isTotal ? item.unit : undefined;
  const suffix = isGauge ? "" : "/s";
  const noun = isGauge ? "value" : isTotal ? "rate" : kind === "timer" ? "calls" : "samples";
  const known = values.filter(value => value !== null);
  const plot = new Plot(`The ${noun} over time`, known, unit);
  const x = linear(times[0], times.at(-1), PLOT.left, PLOT.right);
  const spans = values.map((value, i) => ({value, i, left: x(times[i]), right: x(times[i + 1])}));

  let curve = "", area = "";
  for (const {value, i, left, right} of spans.filter(span => span.value !== null)) {
    const y = plot.y(value);
    curve += `${(values[i - 1] ?? null) === null ? "M" : "L"}${left} ${y}H${right}`;
    area += `M${left} ${plot.y(0)}V${y}H${right}V${plot.y(0)}Z`;
  }
  plot.add("path", {class: "area", d: area});
  plot.add("path", {class: "curve", d: curve});
  labelTimes(plot, x, times[0], times.at(-1));

  const show = value => value === null ? "no data" : figure(value, unit, 4) + suffix;
  plot.explain(spans, ({value, i}) => `${dateAndTime(times[i + 1])} UTC\n${show(value)}`);
  return {
    note: `${noun} · peak ${show(Math.max(...known))} · last ${show(known.at(-1))}`,
    plot: plot.node,
  };
}

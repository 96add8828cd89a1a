// A histogram's distribution.

// A bar holds the values above one edge, up to the next. Edges are always bounds of buckets, so the
// counts are exact. Each kind of axis gives `edges`, `ticks`, and `x` to position a value.

const MOST_BARS = 48;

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

// Between two powers of `base`. A short axis may hold only one power of ten, which gives no scale.
function logarithmicTicks(low, high, base) {
  if (base !== 10 || high - low > 2.2)
    return multiples(Math.ceil((high - low) / 6), low, high).map(power => base ** power);
  return multiples(1, Math.floor(low), high)
    .flatMap(power => [1, 2, 5].map(multiple => multiple * 10 ** power))
    .filter(tick => low <= Math.log10(tick) && Math.log10(tick) <= high);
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
  const ticks = logarithmicTicks(Math.max(power(low), 0), power(high), base);
  return {edges, ticks, x: value => scale(power(value))};
}

// For a histogram's `min`, `max` and `bounds` in whole steps, and its `buckets` that are not empty.
function valueAxis(samples, {unit, decimals}) {
  const isWide = samples.max > Math.max(30 * samples.min, 128);
  const axis = samples.bounds ? ownBucketsAxis : isWide ? logarithmicAxis : linearAxis;
  return {centre: 0, ...axis({...samples, unit: decimals ? undefined : unit})};
}

function barName({low, high}, {min, max}, scale, unit) {
  const ends = [Math.max(low + 1, min), Math.min(high, max)].map(end => figure(end / scale, unit));
  return [...new Set(ends)].join(" to ");
}

function histogramCard({stat}) {
  // The axis is in the whole steps that a real histogram keeps.
  const scale = 10 ** (stat.decimals ?? 0), steps = value => Math.round(value * scale);
  const {unit} = stat, bounds = stat.bounds?.map(steps);
  // Where an extreme is unknown, its bound does for the axis.
  const min = steps(stat.min ?? stat.min_bound), max = steps(stat.max ?? stat.max_bound);
  const {edges, ticks, x, centre} = valueAxis({buckets: stat.buckets, bounds, min, max}, stat);
  const bars = edges.slice(1).map((high, i) =>
    ({low: edges[i], high, left: x(edges[i]), right: x(high), count: 0n}));
  for (const bucket of stat.buckets) {
    const bar = bars.find(({high}) => Math.min(steps(bucket.le), max) <= high) ?? bars.at(-1);
    bar.count += BigInt(exact(bucket, "count"));
  }

  const heights = bars.map(({count}) => Number(count));
  const plot = new Plot("Samples by value", linearScale(heights, undefined, 1));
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
  plot.explain(bars.filter(bar => bar.count), bar =>
    `${barName(bar, {min, max}, scale, unit)}\n${counted(bar.count, "sample")}, ` +
    percent(Number(bar.count) / stat.count));

  const note = [counted(exact(stat, "count"), "sample"),
                ...["p50", "p99"].map(name => `${name} ${figure(stat[name], unit)}`)];
  return {note: note.join(" · "), plot: plot.node};
}

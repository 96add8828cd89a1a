// What can be plotted. Each measure takes some members and a period, and gives a figure of their
// total, or null. A member has a `series` and perhaps a `detail`'s number, or else is a ratio.

function sumOf(members, number) {
  let sum = null;
  for (const member of members) {
    const value = number(member);
    sum = value === null ? sum : sum + value;
  }
  return sum;
}

function onePeriod(period) {
  return {first: period, end: period + 1};
}

function amountIn({series, detail}, period) {
  if (detail !== undefined)
    return Number(series.figures.details?.[period]?.[detail] ?? 0);
  return series.number("value" in series.stat ? "value" : "count", period);
}

function rateIn(members, period) {
  return sumOf(members, member => amountIn(member, period)) / run.periods[period].seconds;
}

function levelIn(members, period) {
  return sumOf(members, ({series}) => series.number("value", period));
}

function meanIn(members, period) {
  const [sum, count] = ["sum", "count"]
    .map(name => sumOf(members, ({series}) => series.number(name, period)));
  return count ? sum / count : null;
}

function greatestIn(members, period) {
  const sampled = members.filter(({series}) => series.figures.max && series.figures.count[period]);
  return extremeOf(sampled.map(({series}) => series.figures.max[period]), 1);
}

// A log of totals may only bound the maximum. Automatic buckets make that bound a close one.
function maxIn(members, period) {
  const [{series: {stat, scale}}] = members, max = greatestIn(members, period);
  return max && (max.isKnown || stat.buckets && !stat.bounds) ? Number(max.value) / scale : null;
}

function quantileIn(name) {
  return (members, period) => {
    const histograms = members.map(({series}) => series);
    const value = quantile(samplesOf(histograms, onePeriod(period)), QUANTILES[name]);
    return value === null ? null : value / histograms[0].scale;
  };
}

// A stat that several of the ratios name counts once.
function ratioIn(members, period) {
  const [numerator, denominator] = ["above", "below"].map(side => {
    let sum = 0;
    for (const index of new Set(members.flatMap(member => member[side]))) {
      const series = run.series[index];
      sum += series.number("value" in series.stat ? "value" : "sum", period) ??
             (views.kinds[series.stat.kind].isGauge ? NaN : 0);
    }
    return sum;
  });
  return numerator / denominator;
}

function valuesOf(measure, members, {first, end}) {
  const values = [];
  for (let period = first; period < end; period++) {
    const value = measure(members, period);
    values.push(Number.isFinite(value) ? value : null);
  }
  return values;
}

// From 0 to 1: how far the values spike beyond their usual spread, or drift from start to end.
function changeOf(values) {
  const known = values.filter(value => value !== null), sorted = Float64Array.from(known).sort();
  const at = part => sorted[Math.round(part * (sorted.length - 1))];
  const mean = some => some.reduce((a, b) => a + b, 0) / some.length;
  const reach = Math.max(at(1) - at(0.5), at(0.5) - at(0)), third = Math.ceil(known.length / 3);
  const spike = (reach - 3 * (at(0.75) - at(0.25))) / (reach + Math.abs(at(0.5)));
  const [early, late] = [known.slice(0, third), known.slice(-third)].map(mean);
  const drift = Math.abs(late - early) / (Math.abs(late) + Math.abs(early));
  return Math.max(spike || 0, drift || 0);
}

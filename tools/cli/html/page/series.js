// One stat's figures in each period, as series.c wrote them, and their exact sum over some periods.

const QUANTILES = {p50: 500, p90: 900, p99: 990, p999: 999};

// A number, or a BigInt where that would lose digits.
function storedValue(cell) {
  return typeof cell === "string" ? NOT_FINITE.get(cell) ?? BigInt(cell) : cell;
}

function exactSum(cells) {
  return cells.reduce((sum, cell) => cell ? sum + BigInt(cell) : sum, 0n);
}

// The least of the cells for a `sign` of -1, and the greatest for 1. Undefined if there are none.
function extremeOf(cells, sign) {
  let best;
  for (const cell of cells) {
    const isKnown = !Array.isArray(cell), value = storedValue(isKnown ? cell : cell[0]);
    const passes = !best || (sign > 0 ? value > best.value : value < best.value);
    if (passes || isKnown && value === best.value)
      best = {value, isKnown};
  }
  return best;
}

function isTimerRoot({kind, key}) {
  return kind === "timer" && key === "timer";
}

class Series {
  // `stat` is the total of the run, and `figures` is null if it never moved.
  constructor(stat, figures) {
    this.stat = stat;
    this.figures = figures ?? {};
    this.scale = 10 ** (stat.decimals ?? 0);
    this.bounds = stat.bounds?.map(bound => Math.round(bound * this.scale));
  }

  cells(name, {first, end}) {
    return this.figures[name]?.slice(first, end) ?? [];
  }

  // A period without samples has no extremes.
  extremeCells(name, range) {
    return this.cells(name, range).filter((_, i) => this.figures.count[range.first + i]);
  }

  // In the stat's unit, and near enough for a plot. Null where the period lacks it.
  number(name, period) {
    const cell = this.figures[name]?.[period] ?? null;
    return cell === null ? null : Number(storedValue(cell)) / (name === "count" ? 1 : this.scale);
  }

  // The members that a JSON snapshot has for a figure.
  spelt(name, steps, decimals = this.stat.decimals ?? 0) {
    const members = {[name]: Number(steps) / 10 ** decimals};
    if (typeof steps === "number" && !Number.isFinite(steps))
      return {[name]: null, [name + "_exact"]: [...NOT_FINITE].find(
        ([, value]) => Object.is(value, steps))[0]};
    if (this.stat.kind === "real_gauge" || Math.abs(Number(steps)) < (decimals ? 1e15 : 2 ** 53))
      return members;
    const digits = String(steps).replace(new RegExp(`\\d{${decimals}}$`), ".$&");
    return {...members, [name + "_exact"]: digits.replace(/\.0*$|(\.\d*[1-9])0+$/, "$1")};
  }

  valueIn(range) {
    const cells = this.cells("value", range);
    if (!views.kinds[this.stat.kind].isGauge)
      return this.spelt("value", BigInt.asIntN(64, exactSum(cells)));
    const last = cells.findLast(cell => cell !== null);
    return last === undefined ? {value: null} : this.spelt("value", storedValue(last));
  }

  detailsIn(range) {
    const cells = this.cells("details", range);
    return this.stat.details.map(({name}, i) =>
      ({name, ...this.spelt("value", BigInt.asIntN(64, exactSum(cells.map(cell => cell?.[i]))))}));
  }

  extremeIn(name, range) {
    const extreme = extremeOf(this.extremeCells(name, range), name === "max" ? 1 : -1);
    return {[name]: null,
            ...extreme && this.spelt(extreme.isKnown ? name : name + "_bound", extreme.value)};
  }

  distributionIn(range) {
    const samples = samplesOf([this], range), members = {};
    for (const [name, perMille] of Object.entries(QUANTILES))
      members[name] = samples.buckets.length ? quantile(samples, perMille) / this.scale : null;
    members.buckets = samples.buckets.map(bucket =>
      ({...bucket, le: bucketBound(this.bounds, bucket.index) / this.scale}));
    return members;
  }

  // The stat as a snapshot of those periods would have it.
  statIn(range) {
    const stat = Object.fromEntries(Object.entries(this.stat)
      .filter(([name]) => !/^(?!bounds).*_(exact|bound)$|^exemplars$|^self$/.test(name)));
    const [count, sum, squares, warmups, work] = ["count", "sum", "squares", "warmups", "work"]
      .map(name => exactSum(this.cells(name, range)));
    const deviations = Number(count * squares - sum * sum), n = Number(count);
    const makers = {
      value: () => this.valueIn(range),
      count: () => this.spelt("count", count, 0),
      sum: () => ({...this.spelt("sum", sum), mean: n ? Number(sum) / n / this.scale : null}),
      min: () => this.extremeIn("min", range),
      max: () => this.extremeIn("max", range),
      stddev: () => ({stddev: n > 1 ? Math.sqrt(deviations / n / (n - 1)) / this.scale : null}),
      details: () => ({details: this.detailsIn(range)}),
      buckets: () => this.distributionIn(range),
      warmups: () => this.spelt("warmups", warmups),
      work: () => ({...this.spelt("work", work),
                    rate: sum > 0n ? 1e9 * Number(work) / Number(sum) : null}),
    };
    for (const [name, make] of Object.entries(makers))
      Object.assign(stat, name in this.stat && make());
    // The root's time is that which has passed, and the library shows it as one scope.
    if (isTimerRoot(stat))
      Object.assign(stat, {count: 1, mean: stat.sum, min: stat.sum, max: stat.sum});
    return stat;
  }
}

// The samples of histograms that have the same buckets, for `quantile`.
function samplesOf(histograms, range) {
  return {
    bounds: histograms[0].bounds,
    buckets: sumOfBuckets(histograms.flatMap(series => series.cells("buckets", range))),
    min: extremeOf(histograms.flatMap(series => series.extremeCells("min", range)), -1),
    max: extremeOf(histograms.flatMap(series => series.extremeCells("max", range)), 1),
  };
}

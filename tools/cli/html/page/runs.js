// The run that the page is of, and the one that it is compared with, if any.

function embedded(id) {
  return JSON.parse(document.getElementById(id).textContent);
}

// A side that is undefined for the whole run is so for any part of it.
function ratioOfRange([key, , wholeNumerator, wholeDenominator, above, below], stats) {
  const side = (whole, indexes) => {
    const terms = indexes.map(index => stats[index]["value" in stats[index] ? "value" : "sum"]);
    return whole === null || terms.includes(null) ? null : terms.reduce((a, b) => a + b, 0);
  };
  const numerator = side(wholeNumerator, above), denominator = side(wholeDenominator, below);
  const value = numerator !== null && denominator ? numerator / denominator : null;
  return [key, value, numerator, denominator, above, below];
}

class Run {
  constructor(snapshot, {title, snapshots, ratios, periods = [], series = []}) {
    this.snapshots = snapshots;
    this.whole = {title, isWhole: true, snapshot, ratios};
    this.periods = periods.map(([start, end, seconds, intervals]) =>
      ({start, end, seconds, intervals}));
    this.series = series.map((figures, i) => new Series(snapshot.stats[i], figures));
  }

  // The periods from `first` up to `end` whose middle is in the range that the reader has chosen.
  // That is all of them if none is.
  range() {
    const from = Date.parse(state.get("from")), to = Date.parse(state.get("to"));
    const isChosen = ({start, end}) =>
      !(Math.round((start + end) / 2) < from || Math.round((start + end) / 2) > to);
    const first = Math.max(this.periods.findIndex(isChosen), 0);
    const end = this.periods.findLastIndex(isChosen) + 1 || this.periods.length;
    return {first, end, isWhole: end - first === this.periods.length};
  }

  // Without a range, goes back to the whole run.
  choose(range) {
    const spelt = ms => range ? new Date(Math.round(ms)).toISOString().replace(".000", "") : "";
    state.set({from: spelt(this.periods[range?.first]?.start),
               to: spelt(this.periods[range?.end - 1]?.end)}, {isStep: true});
  }

  view() {
    const range = this.range();
    if (range.isWhole)
      return this.whole;
    const stats = this.series.map(series => series.statIn(range));
    const periods = this.periods.slice(range.first, range.end);
    const seconds = periods.reduce((sum, period) => sum + period.seconds, 0);
    return {
      title: this.whole.title,
      isWhole: false,
      snapshot: {stats, time_ns: 1e6 * periods.at(-1).end, interval_ns: 1e9 * seconds},
      ratios: this.whole.ratios.map(ratio => ratioOfRange(ratio, stats)),
    };
  }
}

const views = embedded("views");
const run = new Run(embedded("snapshot"), views);
const baseline = views.baseline && new Run(views.baseline.snapshot, views.baseline);

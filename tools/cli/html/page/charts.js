// The cards that show a group of stats over time. A group has a `key` and `members`, whose figures
// can be added up. A chart has a `key`, a `change(range)` to rank it by, and a `card(range)`.

const MOST_MEMBER_LINES = 7, LATENCY_HEAD_START = 0.25;

function peakOf({values, highs = []}) {
  const known = [...values, ...highs].filter(Number.isFinite);
  return known.length ? endsOf(known)[1] : null;
}

function speller(unit, suffix = "") {
  return value => value === null ? "no data" : figure(value, unit, 4) + suffix;
}

function lineOf(measure, members, range) {
  const line = {values: valuesOf(measure, members, range)};
  if (measure === levelIn && members.length === 1) {
    [line.lows, line.highs] = ["min", "max"].map(name => valuesOf(([{series}], period) =>
      series.number("count", period) ? series.number(name, period) : null, members, range));
  }
  return line;
}

function greatestChange(measure, members, range) {
  return members.reduce((most, member) => {
    const {values, highs} = lineOf(measure, [member], range);
    return Math.max(most, changeOf(values), highs ? changeOf(highs) : 0);
  }, 0);
}

// The total, and the members that reach highest. `whole` makes the total if the members do not.
function membersChart({key, members, whole = members}, measure, noun, options) {
  const show = speller(options.unit, measure === rateIn ? "/s" : "");
  const card = range => {
    const total = lineOf(measure, whole, range);
    const parts = members.length === 1 && whole === members ? [] : members
      .map((member, i) => ({...lineOf(measure, [member], range), name: member.name, i}))
      .map(line => ({...line, peak: peakOf(line) ?? -Infinity}))
      .sort((a, b) => b.peak - a.peak).slice(0, MOST_MEMBER_LINES).sort((a, b) => a.i - b.i)
      .map((line, i) => ({...line, style: "line" + i}));
    const lines = [...parts, {...total, name: "total", style: parts.length ? "total" : "line0"}];
    const last = total.values.findLast(value => value !== null) ?? null;
    const note = [noun, `peak ${show(peakOf(total))}`, `last ${show(last)}`];
    if (members.length > MOST_MEMBER_LINES)
      note.push(`the highest ${MOST_MEMBER_LINES} of ${members.length}`);
    return {note: note.join(" · "),
            plots: linesPlot(`The ${noun} over time`, lines, range, {...options, show})};
  };
  return {key, card, change: range => greatestChange(measure, members, range)};
}

function spreadChart({key, members}) {
  const [{series: {stat}}] = members, show = speller(stat.unit);
  const measures = {
    ...stat.buckets ? {p50: quantileIn("p50"), p99: quantileIn("p99")} : {mean: meanIn},
    ..."max" in stat && {max: maxIn},
  };
  const card = range => {
    const lines = Object.entries(measures).map(([name, measure]) =>
      ({name, style: name, values: valuesOf(measure, members, range)}));
    const isBound = i => greatestIn(members, range.first + i)?.isKnown === false;
    const known = lines.filter(line => peakOf(line) !== null);
    const peaks = known.slice(-2).map(line => {
      const peak = peakOf(line);
      const isUnsure = line.name === "max" &&
        !line.values.some((value, i) => value === peak && !isBound(i));
      return `peak ${line.name} ${isUnsure ? "at most " : ""}${show(peak)}`;
    });
    for (const line of known.filter(({name}) => name === "max"))
      line.isBound = i => line.values[i] !== null && isBound(i);
    return {note: peaks.join(" · ") || "no samples", plots: linesPlot(
      "The samples over time", known, range, {unit: stat.unit, show, scale: wideScale})};
  };
  // A maximum is noisy by nature, so it counts for less.
  const change = range => Math.max(greatestChange(meanIn, members, range),
                                   greatestChange(maxIn, members, range) * 0.75) +
                          (stat.buckets ? LATENCY_HEAD_START : 0);
  return {key, card, change};
}

// A chart that `follows` has the rank of the one before it.
function sampleCharts(group) {
  const {key, members} = group, [{series: {stat}}] = members, charts = [spreadChart(group)];
  const options = {unit: stat.unit, scale: wideScale};
  if (stat.buckets) {
    charts.push({key, follows: true, card: range =>
      ({note: "heat map", plots: [heatMap(members.map(({series}) => series), range)]})});
  }
  if (members.length > 1) {
    charts.push({follows: true, ...stat.buckets
      ? membersChart(group, quantileIn("p99"), "p99", options)
      : membersChart(group, meanIn, "mean", options)});
  }
  return charts;
}

function chartsOf(group) {
  const [{kind, unit, isGauge, series}] = group.members;
  if (kind === "ratio")
    return [membersChart(group, ratioIn, "value", {})];
  if (isGauge)
    return [membersChart(group, levelIn, "value", {unit})];
  if ("value" in series.stat)
    return [membersChart(group, rateIn, "rate", {unit})];
  return [...sampleCharts(group),
          membersChart(group, rateIn, kind === "timer" ? "calls" : "samples", {})];
}

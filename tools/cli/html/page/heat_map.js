// How the samples of histograms were spread in each period. Its rows are a distribution's bars.

const HEAT_LEVELS = 10;

function countsByRow(histograms, period, rowOfBucket, rowCount) {
  const counts = new Float64Array(rowCount);
  for (const {figures} of histograms)
    eachBucket(figures.buckets?.[period] ?? "", (index, n) => { counts[rowOfBucket[index]] += n; });
  return counts;
}

// A lone sample must show beside a million, so the shade goes by the logarithm of the rate.
function drawHeat(plot, rows, counts) {
  const rates = plot.spans.map(({seconds}, i) => [...counts[i]].map(count => count / seconds));
  const [least, most] = endsOf(rates.flat().filter(Boolean)).map(Math.log);
  const paths = Array(HEAT_LEVELS).fill("");
  for (const {i, left, right} of plot.spans) {
    // Neighbours round their shared edge alike, or a seam would show between them.
    const [from, to] = [left, Math.max(right, left + 1)].map(x => x.toFixed(2));
    rows.forEach(({top, bottom}, row) => {
      const heat = most > least ? (Math.log(rates[i][row]) - least) / (most - least) : 1;
      if (counts[i][row])
        paths[Math.round(heat * (HEAT_LEVELS - 1))] +=
          `M${from} ${top.toFixed(1)}H${to}V${bottom.toFixed(1)}H${from}Z`;
    });
  }
  paths.forEach((d, level) => {
    if (d)
      plot.add("path", {class: "heat", d}).style.setProperty("--heat", level / (HEAT_LEVELS - 1));
  });
}

function heatMap(histograms, range) {
  const [{stat, scale, bounds}] = histograms, {buckets, min, max} = samplesOf(histograms, range);
  if (!buckets.length)
    return new TimePlot("No samples", {ticks: []}, range).finish(() => "no samples");
  const ends = {min: Number(min.value), max: Number(max.value)};
  const {edges, ticks, x, centre} = valueAxis({buckets, bounds, ...ends}, stat);
  const upright = linear(PLOT.left, PLOT.right, PLOT.bottom, PLOT.top), y = at => upright(x(at));
  const rows = edges.slice(1).map((high, i) =>
    ({low: edges[i], high, top: y(high), bottom: y(edges[i])}));
  const rowOfBucket = [];
  for (const {index} of buckets) {
    const row = rows.findIndex(({high}) => Math.min(bucketBound(bounds, index), ends.max) <= high);
    rowOfBucket[index] = row < 0 ? rows.length - 1 : row;
  }

  const labels = ticks.map(tick => [tick - centre, shortFigure(tick / scale, stat.unit)]);
  const plot = new TimePlot("Samples by value over time", {y, ticks: labels}, range);
  const counts = plot.spans.map(({period}) =>
    countsByRow(histograms, period, rowOfBucket, rows.length));
  drawHeat(plot, rows, counts);
  return plot.finish(({i}, height) => {
    const pointed = rows.findIndex(({top, bottom}) => top <= height && height < bottom);
    const row = counts[i][pointed] ? pointed : counts[i].indexOf(Math.max(...counts[i]));
    const all = counts[i].reduce((a, b) => a + b);
    return all ? `${barName(rows[row], ends, scale, stat.unit)}\n` +
                 `${counts[i][row]} of ${counted(all, "sample")}` : "no samples";
  });
}

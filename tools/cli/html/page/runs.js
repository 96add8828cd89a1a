// The run that the page is of, and the one that it is compared with, if any.

function embedded(id) {
  return JSON.parse(document.getElementById(id).textContent);
}

class Run {
  constructor(snapshot, {title, snapshots, paths, names, ratios}) {
    this.snapshots = snapshots;
    this.whole = {title, isWhole: true, snapshot, paths, names, ratios};
  }

  // The figures of the range that the reader has chosen.
  view() {
    return this.whole;
  }
}

const views = embedded("views");
const run = new Run(embedded("snapshot"), views);
const baseline = views.baseline && new Run(views.baseline.snapshot, views.baseline);

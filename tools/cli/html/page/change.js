// How one figure differs between two runs. A value is a number or a BigInt, or null if unknown.

// Exact, unless a value is a rate.
function difference(before, after) {
  const digits = decimalDifference(String(after), String(before));
  const isLong = /^-?\d+$/.test(digits) && !Number.isSafeInteger(+digits) && digits.length < 40;
  return isLong ? BigInt(digits) : Number(digits);
}

// `by` is null where it is unknown, and so is `fraction`. `suffix` follows each figure.
class Change {
  constructor(before, after, unit, suffix = "") {
    Object.assign(this, {before, after, unit, suffix});
    this.isNone = String(before) === String(after);
    this.by = before === null || after === null ? null : difference(before, after);
    this.fraction = this.by === null ? null : Number(this.by) / Math.abs(Number(before)) || 0;
    if (Number.isNaN(this.by) || !Number.isFinite(Number(before)))
      this.by = this.fraction = null;
  }

  shown(value) {
    return figure(value, this.unit) + (value === null ? "" : this.suffix);
  }

  get byText() {
    return (this.by > 0 ? "+" : "") + this.shown(this.by);
  }

  get fractionText() {
    if (!Number.isFinite(this.fraction))
      return "-";
    const size = percent(Math.abs(this.fraction));
    return this.fraction === 0 ? size : (this.fraction > 0 ? "+" : "-") + size.replace("<", " <");
  }

  get text() {
    const parts = [this.byText, this.fractionText].filter(part => part !== "-");
    const how = this.isNone || !parts.length ? "" : ` (${parts.join(", ")})`;
    return `${this.shown(this.before)} → ${this.shown(this.after)}${how}`;
  }
}

// Runs of different lengths are compared by their rates, if the state asks for that.
class Comparison {
  constructor(before, after) {
    Object.assign(this, {before, after});
    this.hasRates = before.seconds > 0 && after.seconds > 0;
    this.isPerSecond = this.hasRates && state.get("per") === "second";
  }

  level(was, is, member, unit) {
    return new Change(exact(was, member) ?? null, exact(is, member) ?? null, unit);
  }

  // For a figure that grows with time, and so is 0 for a stat that a run lacks.
  amount(was, is, member, unit) {
    const values = [[was, this.before], [is, this.after]].map(([stat, {seconds}]) => {
      const value = stat ? exact(stat, member) ?? null : 0;
      return this.isPerSecond && value !== null
        ? +(Number(value) / seconds).toPrecision(12) : value;
    });
    return new Change(...values, unit, this.isPerSecond ? "/s" : "");
  }
}

// Returns [before, after] for each key that either list has.
function paired(before, after, keyOf) {
  const pairs = new Map(before.map(each => [keyOf(each), [each]]));
  for (const each of after)
    pairs.set(keyOf(each), [pairs.get(keyOf(each))?.[0], each]);
  return [...pairs.values()];
}

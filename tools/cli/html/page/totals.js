// Sums of what a search found. They are added in decimal, so that no digit is lost.

const DECIMAL = /^(-?\d+)(?:\.(\d+))?(?:e([-+]\d+))?$/;

// Takes and returns digits, as digitsOf gives them.
function decimalSum(texts) {
  const odd = texts.filter(text => !DECIMAL.test(text));
  if (odd.length)
    return String(odd.reduce((sum, text) => sum + Number(text), 0));

  const terms = texts.map(text => {
    const [, whole, fraction = "", power = 0] = text.match(DECIMAL);
    return {steps: BigInt(whole + fraction), decimals: fraction.length - power};
  });
  const most = terms.reduce((most, {decimals}) => Math.max(most, decimals), 0);
  const sum = terms
    .reduce((sum, {steps, decimals}) => sum + steps * 10n ** BigInt(most - decimals), 0n);
  const digits = String(sum < 0 ? -sum : sum).padStart(most + 1, "0");
  const point = digits.length - most, fraction = digits.slice(point).replace(/0+$/, "");
  return (sum < 0 ? "-" : "") + digits.slice(0, point) + (fraction && "." + fraction);
}

function decimalDifference(minuend, subtrahend) {
  return decimalSum([minuend, subtrahend.startsWith("-") ? subtrahend.slice(1) : "-" + subtrahend]);
}

// A figure as a stat holds it, with its digits beside it if a number would lose some.
function figureMembers(member, digits) {
  const value = Number(digits), isHeld = String(value) === digits && Math.abs(value) < 2 ** 53;
  const isPlain = isHeld || !DECIMAL.test(digits);
  return {[member]: value, [member + "_exact"]: isPlain ? undefined : digits};
}

// Members for a stat: the sum of one figure, which is unknown if any term is.
function summed(stats, member) {
  const values = stats.map(stat => exact(stat, member));
  if (values.includes(undefined))
    return {};
  if (values.includes(null))
    return {[member]: null};
  return figureMembers(member, decimalSum(stats.map(stat => digitsOf(stat, member))));
}

function extreme(stats, member, isBeyond) {
  const sampled = stats.filter(stat => stat.count > 0);
  if (!sampled.length || sampled.some(stat => stat[member] === undefined))
    return {};
  if (sampled.some(stat => stat[member] === null))
    return {[member]: null};
  const best = sampled.reduce((a, b) => isBeyond(exact(b, member), exact(a, member)) ? b : a);
  return {[member]: best[member], [member + "_exact"]: best[member + "_exact"]};
}

// The extremes of a sum of gauges are not known.
function totalStat(items) {
  const stats = items.map(({stat}) => stat), total = {decimals: stats[0].decimals};
  for (const member of ["value", "count", "sum", "warmups", "work"])
    Object.assign(total, summed(stats, member));
  if (!("sum" in total))
    return total;
  return {...total, mean: total.count ? total.sum / total.count : null,
          ...extreme(stats, "min", (a, b) => a < b), ...extreme(stats, "max", (a, b) => a > b)};
}

// An item for each kind and unit that several of the items have.
function totalItems(items) {
  return [...grouped(items, ({kind, unit}) => `${kind} ${unit ?? ""}`).values()]
    .filter(group => group.length > 1)
    .map(group => {
      const {kind, unit, isGauge} = group[0];
      return {kind, unit, isGauge, key: `Total of ${group.length}`, stat: totalStat(group)};
    });
}

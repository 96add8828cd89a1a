// A histogram's buckets and quantiles, as the library has them. Values are in whole steps.

const MOST_BUCKETS = 59 * 64;

// The greatest value that a bucket holds. Automatic buckets have no `bounds`.
function bucketBound(bounds, index) {
  if (bounds)
    return bounds[index] ?? 2 ** 63;
  const shift = index < 128 ? 0 : (index >> 6) - 1;
  return (index - 64 * shift) * 2 ** shift;
}

// Each number's last digit is a letter: a small one for a count, a capital for empty buckets.
function eachBucket(text, visit) {
  for (let at = 0, index = 0, number = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    number = 10 * number + (code >= 97 ? code - 97 : code >= 65 ? code - 65 : code - 48);
    if (code >= 97)
      visit(index++, number);
    else if (code >= 65)
      index += number;
    if (code >= 65)
      number = 0;
  }
}

const bucketCounts = new Float64Array(MOST_BUCKETS);

// The buckets that are not empty, in ascending order.
function sumOfBuckets(texts) {
  const buckets = [];
  let first = MOST_BUCKETS, last = 0;
  const add = (index, count) => {
    bucketCounts[index] += count;
    first = Math.min(first, index);
    last = Math.max(last, index);
  };
  for (const text of texts)
    eachBucket(text ?? "", add);
  for (let index = first; index <= last; index++) {
    if (bucketCounts[index])
      buckets.push({index, count: bucketCounts[index]});
  }
  bucketCounts.fill(0, first, last + 1);
  return buckets;
}

// `min` and `max` each have a `value`, which is only a bound unless it `isKnown`.
function quantile({buckets, bounds, min, max}, perMille) {
  const count = buckets.reduce((sum, bucket) => sum + bucket.count, 0);
  let rank = Math.ceil(count * perMille / 1000);
  if (count === 0)
    return null;
  if (rank === 1 && min.isKnown)
    return Number(min.value);
  if (rank === count && max.isKnown)
    return Number(max.value);

  let at = 0;
  for (; at + 1 < buckets.length && rank > buckets[at].count; at++)
    rank -= buckets[at].count;
  const {index} = buckets[at];
  const low = Math.max(index ? bucketBound(bounds, index - 1) + 1 : 0, Number(min.value));
  const high = Math.min(bucketBound(bounds, index), Number(max.value));
  return low + (high - low) * (bounds ? (rank - 0.5) / buckets[at].count : 0.5);
}

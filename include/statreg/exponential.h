/* A histogram in the base-2 exponential buckets of Prometheus and OpenTelemetry. */
#ifndef STATREG_EXPONENTIAL_H
#define STATREG_EXPONENTIAL_H

#include <statreg/snapshot.h>

STATREG_BEGIN_

/*
 * Bucket i holds the values above base^(i - 1), up to and with base^i, where the base is
 * 2^(2^-scale). That is how Prometheus numbers them; OpenTelemetry's index is 1 less.
 */
struct statreg_exponential {
    uint64_t zero_count; /* samples of exactly 0, which are in no bucket */
    int32_t first;       /* the lowest bucket that has samples, or 0 if none has */
    uint32_t length;     /* from there up to and with the highest: at most 63 * 2^scale + 2 */
};

/*
 * Re-bins a histogram's samples, multiplied by `factor`, at a scale from -10 to 8. Sets *layout,
 * and then counts[0] to counts[layout->length - 1] unless `counts` is NULL.
 *
 * Each of the stat's buckets goes whole to where its midpoint belongs. No count is lost, and none
 * moves between snapshots. A sample is thus counted as if it were up to 0.8% greater or less, or
 * 1.25% with STATREG_ROUND_BOUNDS.
 *
 * -ENOTSUP for a stat that is no histogram or has bounds of your own, -EINVAL for a scale out of
 * range or a factor that is not positive and finite, -ENOBUFS if `room` is less than the length,
 * and -EFAULT for NULL. Thread-safe; it neither blocks nor allocates, and is not signal-safe.
 */
STATREG_API int statreg_stat_rebin(const struct statreg_stat *stat, int scale, double factor,
                                   struct statreg_exponential *layout, uint64_t *counts,
                                   size_t room);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/exponential.h>
#endif

#endif

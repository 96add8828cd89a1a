/*
 * Re-bins a histogram: moves its counts into the exponential buckets that OpenTelemetry and the
 * native histograms of Prometheus use. It is for code that writes a format of its own.
 */
#ifndef STATREG_EXPONENTIAL_H
#define STATREG_EXPONENTIAL_H

#include <statreg/snapshot.h>

STATREG_BEGIN_

/*
 * Says which exponential buckets a histogram fills. Each bucket ends at `base` times the end of the
 * one before, where the base is 2^(2^-scale). Bucket i holds the values above base^(i - 1), up to
 * and including base^i. That is how Prometheus numbers them; OpenTelemetry's index is 1 less.
 */
struct statreg_exponential {
    uint64_t zero_count; /* samples of exactly 0, which are in no bucket */
    int32_t first;       /* the lowest bucket that has samples, or 0 if none has */
    uint32_t length;     /* the buckets from there to the highest: at most 63 * 2^scale + 2 */
    uint64_t reserved[4];
};

/*
 * Counts a histogram's samples in exponential buckets, at a scale from -10 to 8. Each sample is
 * first multiplied by `factor`, such as 1e-9 to turn nanoseconds into seconds. The call sets
 * *layout. Unless `counts` is NULL, it also sets counts[0] to counts[layout->length - 1].
 *
 * Each of the stat's buckets goes whole to where its midpoint belongs. No count is lost, and none
 * moves between snapshots. A sample is thus counted as if it were up to 0.8% greater or less, or
 * 1.25% with STATREG_ROUND_BOUNDS. Thread-safe; it neither blocks nor allocates, and is not
 * signal-safe.
 *
 *   -ENOTSUP  the stat is no histogram, or has bounds of your own
 *   -EINVAL   the scale is out of range, or the factor is not positive and finite
 *   -ENOBUFS  `room`, the length of `counts`, is less than layout->length
 *   -EFAULT   the stat or the layout is NULL
 */
STATREG_API int statreg_stat_rebin(const struct statreg_stat *stat, int scale, double factor,
                                   struct statreg_exponential *layout, uint64_t *counts,
                                   size_t room);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/exponential.h>
#endif

#endif

/*
 * The sum and the sum of squares are exact integers, wide enough for 2^64 samples of any int64. So
 * they merge by addition, and the variance has no cancellation: it is rounded only when divided.
 */
#ifndef SRG_MOMENTS_H
#define SRG_MOMENTS_H

#include "base/wide.h"

static inline struct srg_wide srg_squares_of(const struct statreg_stat *stat)
{
    return (struct srg_wide){{stat->squares[0], stat->squares[1], stat->squares[2]}};
}

/* n times the sum of squared deviations from the mean. */
static inline struct srg_wide srg_scaled_deviations(const struct statreg_stat *stat)
{
    struct srg_wide sum = srg_wide_of(srg_from_int128(stat->sum));
    return srg_wide_subtract(srg_wide_multiply(srg_wide_of(stat->count), srg_squares_of(stat)),
                             srg_wide_multiply(sum, sum));
}

/* The sum of (x - a)(x - b) over the samples. */
static inline struct srg_wide srg_centred_products(const struct statreg_stat *stat, int64_t a,
                                                   int64_t b)
{
    struct srg_wide linear =
        srg_wide_multiply(srg_wide_of((__int128_t)a + b), srg_wide_of(srg_from_int128(stat->sum)));
    struct srg_wide constant =
        srg_wide_multiply(srg_wide_of((__int128_t)a * b), srg_wide_of(stat->count));
    return srg_wide_add(srg_wide_subtract(srg_squares_of(stat), linear), constant);
}

#endif

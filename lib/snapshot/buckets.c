#include "snapshot/buckets.h"

#include <math.h>
#include <statreg/figures.h>
#include <sys/param.h>

#include "snapshot/decimals.h"
#include "snapshot/kinds.h"
#include "snapshot/options.h"
#include "snapshot/round.h"

size_t srg_bucket_of(const struct statreg_options *options, int64_t value)
{
    if (options->bucket_count)
        return MIN((size_t)(value / options->bucket_width), options->bucket_count - 1);
    if (options->bound_count == 0) {
        /* One for each value up to 128, then 64 for each power of two. Each ends on its bound. */
        size_t shift = 57 - (size_t)__builtin_clzll((uint64_t)value | 64);
        return shift * 64 + (size_t)((value - 1) >> shift) + 1;
    }
    size_t low = 0;
    for (size_t high = options->bound_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (options->bounds[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint64_t statreg_stat_bin(const struct statreg_stat *stat, size_t index)
{
    return index - stat->first_bin < stat->bin_count ? stat->bins[index - stat->first_bin] : 0;
}

int64_t statreg_stat_bucket_bound(const struct statreg_stat *stat, size_t index)
{
    const struct statreg_options *options = stat->options;
    if (options && options->bound_count)
        return index < options->bound_count ? options->bounds[index] : INT64_MAX;
    if (index >= srg_bucket_of(&srg_no_options, INT64_MAX))
        return INT64_MAX;
    size_t shift = index < 128 ? 0 : index / 64 - 1;
    return (int64_t)((index - shift * 64) << shift);
}

/* An automatic bucket's midpoint is within 0.8% of all its values. */
static double quantile_in_steps(const struct statreg_stat *stat, double q)
{
    if (!(statreg_stat_figures(stat) & SRG_FIGURE(BUCKETS)) || stat->count == 0 ||
        stat->bin_count == 0 || !(q >= 0 && q <= 1))
        return NAN;
    /* A hair less, so that 0.07 of 100 is rank 7 although the double 0.07 is a little more. */
    uint64_t rank = q == 1 ? stat->count : (uint64_t)ceill(q * (1 - 0x1p-52L) * stat->count);
    rank = MAX(1, MIN(rank, stat->count));
    if (rank == 1 && !stat->unknown.min)
        return (double)stat->min;
    if (rank == stat->count && !stat->unknown.max)
        return (double)stat->max;

    size_t bin = 0;
    for (; bin + 1 < stat->bin_count && rank > stat->bins[bin]; bin++)
        rank -= stat->bins[bin];
    size_t index = stat->first_bin + bin;
    double low = (double)MAX(srg_bucket_floor(stat, index), stat->min);
    double high = (double)MIN(statreg_stat_bucket_bound(stat, index), stat->max);
    bool fine = srg_has_fine_buckets(stat->options);
    return low + (high - low) * (fine ? 0.5 : ((double)rank - 0.5) / (double)stat->bins[bin]);
}

double statreg_stat_quantile(const struct statreg_stat *stat, double q)
{
    return quantile_in_steps(stat, q) / (double)srg_stat_scale(stat);
}

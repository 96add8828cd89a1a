#include <math.h>
#include <statreg/exponential.h>
#include <statreg/figures.h>
#include <string.h>

#include "base/error.h"
#include "snapshot/buckets.h"
#include "snapshot/kinds.h"
#include "snapshot/round.h"

enum {
    LEAST_SCALE = -10,
    GREATEST_SCALE = 8,
};

/*
 * It goes by the bucket alone, never by the stat's extremes, which would move counts between
 * snapshots. The logarithm is of the fraction only, so that powers of two fall on their bounds.
 */
static int32_t target_of(const struct statreg_stat *stat, size_t bin, int scale, double factor)
{
    size_t index = stat->first_bin + bin;
    int64_t low = srg_bucket_floor(stat, index), high = statreg_stat_bucket_bound(stat, index);
    /* The open bucket after the round bounds has no midpoint. */
    double middle = (double)low / 2 + (double)(high - low > low ? low : high) / 2;
    int shift, exponent;
    double fraction = frexp(middle * frexp(factor, &shift), &exponent);

    return (int32_t)ceil(ldexp(log2(fraction) + exponent + shift, scale));
}

int statreg_stat_rebin(const struct statreg_stat *stat, int scale, double factor,
                       struct statreg_exponential *layout, uint64_t *counts, size_t room)
{
    if (!stat || !layout)
        return srg_fail(-EFAULT, "re-binning needs a stat and a layout");
    if (scale < LEAST_SCALE || scale > GREATEST_SCALE || !(factor > 0) || isinf(factor))
        return srg_fail(-EINVAL, "re-binning needs a scale from -10 to 8 and a positive factor");
    if (!(statreg_stat_figures(stat) & SRG_FIGURE(BUCKETS)) || !srg_has_fine_buckets(stat->options))
        return srg_fail(-ENOTSUP, "only a histogram without bounds of its own can be re-binned");

    size_t bin = stat->first_bin == 0, end = stat->bin_count;
    while (bin < end && stat->bins[bin] == 0)
        bin++;
    while (bin < end && stat->bins[end - 1] == 0)
        end--;
    *layout = (struct statreg_exponential){.zero_count = statreg_stat_bin(stat, 0)};
    if (bin >= end)
        return 0;
    layout->first = target_of(stat, bin, scale, factor);
    layout->length = (uint32_t)(target_of(stat, end - 1, scale, factor) - layout->first + 1);
    if (!counts)
        return 0;
    if (room < layout->length)
        return srg_fail(-ENOBUFS,
                        "the re-binned histogram has more buckets than there is room for");

    memset(counts, 0, layout->length * sizeof *counts);
    for (; bin < end; bin++)
        if (stat->bins[bin])
            counts[target_of(stat, bin, scale, factor) - layout->first] += stat->bins[bin];
    return 0;
}

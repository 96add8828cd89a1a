/* The kinds, and what those that take samples have in common. */
#ifndef SRG_KINDS_H
#define SRG_KINDS_H

#include "lane/bank.h"
#include "registry/registry.h"
#include "snapshot/kind.h"

extern const struct srg_kind srg_counter_kind, srg_gauge_kind, srg_real_gauge_kind, srg_avg_kind,
    srg_stddev_kind, srg_detailed_kind, srg_histogram_kind, srg_timer_kind, srg_region_kind;

#define SRG_TIMER_ROOT "timer"

/* Count and sum: an avg's whole part, and the start of a stddev's and a histogram's. */
void srg_describe_sum(const struct srg_figures *figures, struct statreg_stat *stat);
const char *srg_sum_flat_name(const struct statreg_options *options, size_t index);
bool srg_sum_flat_value(const struct statreg_stat *stat, size_t index, int64_t *value);

/* Those with min and max. */
void srg_describe_spread(const struct srg_figures *figures, struct statreg_stat *stat);
bool srg_absorb_spread(const struct statreg_stat *stat, struct srg_figures *figures);

static inline size_t srg_automatic_bucket(int64_t value)
{
    return statreg_bucket_of_(value, 63 - (uint64_t)__builtin_clzll((uint64_t)value | 64));
}

static inline void srg_describe_bins(const struct srg_figures *figures, struct statreg_stat *stat)
{
    stat->bins = figures->tally.bins;
    stat->first_bin = figures->tally.first_bin;
    stat->bin_count = figures->tally.bin_count;
}

/* False if the stat has a count in a bin from `limit` on. */
static inline bool srg_absorb_bins(const struct statreg_stat *stat, struct srg_figures *figures,
                                   size_t limit)
{
    struct srg_tally *tally = &figures->tally;
    tally->bins = (uint64_t *)stat->bins;
    tally->first_bin = (uint32_t)stat->first_bin;
    tally->bin_count = (uint32_t)stat->bin_count;
    srg_tally_trim(tally);
    return tally->first_bin + tally->bin_count <= limit;
}

#endif

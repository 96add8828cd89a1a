#include <math.h>

#include "kinds/kinds.h"

static void record(const struct statreg_entry *entry, int64_t value, uint64_t index)
{
    struct statreg_cell_ *cell = srg_cell_of(entry->state, false);
    (void)index;
    if (!cell)
        return;
    statreg_bank_add_(statreg_bank_at_(cell, srg_cell_enter(cell)), value);
    statreg_leave_(cell);
}

void srg_describe_sum(const struct srg_figures *figures, struct statreg_stat *stat)
{
    stat->count = figures->tally.count;
    stat->sum = srg_to_int128(figures->tally.sum);
}

void srg_describe_spread(const struct srg_figures *figures, struct statreg_stat *stat)
{
    srg_describe_sum(figures, stat);
    stat->min = stat->count ? figures->tally.min : 0;
    stat->max = stat->count ? figures->tally.max : 0;
}

static bool absorb_within(const struct statreg_stat *stat, struct srg_figures *figures, int64_t min,
                          int64_t max)
{
    __int128_t count = stat->count, sum = srg_from_int128(stat->sum);
    figures->tally = (struct srg_tally){.count = stat->count, .sum = sum, .min = min, .max = max};
    return count * min <= sum && sum <= count * max;
}

static bool absorb(const struct statreg_stat *stat, struct srg_figures *figures)
{
    return absorb_within(stat, figures, INT64_MIN, INT64_MAX);
}

bool srg_absorb_spread(const struct statreg_stat *stat, struct srg_figures *figures)
{
    return absorb_within(stat, figures, stat->min, stat->max);
}

const char *srg_sum_flat_name(const struct statreg_options *options, size_t index)
{
    (void)options;
    return index == 0 ? "sum" : index == 1 ? "count" : NULL;
}

bool srg_sum_flat_value(const struct statreg_stat *stat, size_t index, int64_t *value)
{
    return srg_narrow(index == 0 ? srg_from_int128(stat->sum) : (__int128_t)stat->count, value);
}

const struct srg_kind srg_avg_kind = {
    .name = "avg",
    .has_sum = true,
    .record = record,
    .describe = srg_describe_sum,
    .absorb = absorb,
    .flat_name = srg_sum_flat_name,
    .flat_value = srg_sum_flat_value,
};

int statreg_avg_open(statreg_avg *avg, statreg_registry *registry, const char *name,
                     const struct statreg_options *options)
{
    return srg_open_handle(&avg->handle, registry, STATREG_AVG, name, options);
}

static bool has_sum(const struct statreg_stat *stat)
{
    return statreg_kind_name(stat->kind) && srg_kinds[stat->kind]->has_sum;
}

double statreg_stat_sum(const struct statreg_stat *stat)
{
    return has_sum(stat) ? (double)srg_from_int128(stat->sum) : NAN;
}

double statreg_stat_mean(const struct statreg_stat *stat)
{
    if (!has_sum(stat) || stat->count == 0)
        return NAN;
    return (double)((long double)srg_from_int128(stat->sum) / stat->count);
}

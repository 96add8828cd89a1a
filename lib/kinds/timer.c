/*
 * A node of the timer tree; lib/profile records into it. Its sum also holds the time of scopes
 * that are still open, so it is not bound by count, min and max.
 */
#include <string.h>

#include "kinds/kinds.h"

static bool is_root(const char *name)
{
    return strcmp(name, SRG_TIMER_ROOT) == 0;
}

static void describe(const struct srg_figures *figures, struct statreg_stat *stat)
{
    srg_describe_spread(figures, stat);
    stat->parallel = figures->tally.source == SRG_MANY_SOURCES;
    if (is_root(stat->key)) {
        stat->count = 1;
        if (!srg_narrow(figures->tally.sum, &stat->max))
            stat->max = INT64_MAX;
        stat->min = stat->max;
    }
}

static bool is_path(const char *name)
{
    return strncmp(name, SRG_TIMER_ROOT "/", sizeof SRG_TIMER_ROOT) == 0 && !strstr(name, "//") &&
           name[strlen(name) - 1] != '/';
}

static bool absorb(const struct statreg_stat *stat, struct srg_figures *figures)
{
    struct srg_tally *tally = &figures->tally;
    *tally = (struct srg_tally){.sum = srg_from_int128(stat->sum)};
    if (is_root(stat->name))
        return tally->sum >= 0;
    tally->count = stat->count;
    tally->min = stat->min;
    tally->max = stat->max;
    if (stat->count || tally->sum)
        tally->source = stat->parallel ? SRG_MANY_SOURCES : srg_new_source();
    return is_path(stat->name) && tally->sum >= 0 && stat->min >= 0 && stat->min <= stat->max;
}

const struct srg_kind srg_timer_kind = {
    .name = "timer",
    .has_sum = true,
    .is_profile = true,
    .describe = describe,
    .absorb = absorb,
    .flat_name = srg_sum_flat_name,
    .flat_value = srg_sum_flat_value,
};

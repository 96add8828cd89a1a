#include "snapshot/check.h"

#include <string.h>

#include "base/error.h"
#include "base/reserved.h"
#include "snapshot/buckets.h"
#include "snapshot/exemplars.h"
#include "snapshot/key.h"
#include "snapshot/kinds.h"
#include "snapshot/moments.h"

static bool is_timer_path(const char *name)
{
    return strncmp(name, SRG_TIMER_ROOT "/", sizeof SRG_TIMER_ROOT) == 0 && !strstr(name, "//") &&
           name[strlen(name) - 1] != '/';
}

/* Its sum also holds the time of open scopes, so it is not bound by count, min and max. */
static const char *check_timer(const struct statreg_stat *stat)
{
    return strcmp(stat->name, SRG_TIMER_ROOT) == 0 || is_timer_path(stat->name)
               ? NULL
               : "a timer's key is \"timer\", or a path such as \"timer/step/solve\"";
}

static const char *check_sum(const struct statreg_stat *stat, bool has_extremes)
{
    __int128_t count = stat->count, sum = srg_from_int128(stat->sum);
    if (sum < count * INT64_MIN || sum > count * INT64_MAX)
        return "\"count\" samples cannot add up to \"sum\"";
    if (has_extremes && (sum < count * stat->min || sum > count * stat->max))
        return "\"count\" samples from \"min\" to \"max\" cannot add up to \"sum\"";
    return NULL;
}

static bool squares_fit(const struct statreg_stat *stat)
{
    /* (x - min)(x - max) is never positive. */
    struct srg_wide excess = srg_centred_products(stat, stat->min, stat->max);
    return !srg_wide_negative(srg_scaled_deviations(stat)) &&
           srg_wide_negative(srg_wide_add(excess, srg_wide_of(-1)));
}

static const char *check_bins(const struct statreg_stat *stat, bool are_details)
{
    size_t first = SIZE_MAX, last = 0;
    __uint128_t count = 0;
    for (size_t i = 0; i < stat->bin_count; i++) {
        if (stat->bins[i] == 0)
            continue;
        last = stat->first_bin + i;
        first = count ? first : last;
        count += stat->bins[i];
    }
    if (are_details)
        return count && last >= stat->options->detail_count ? "a detail has no name" : NULL;
    if (count != stat->count)
        return "the buckets do not add up to \"count\"";
    if (count && (stat->min < 0 || first != srg_bucket_of(stat->options, stat->min) ||
                  last != srg_bucket_of(stat->options, stat->max)))
        return "\"min\" and \"max\" are not in the first and the last bucket";
    return NULL;
}

const char *srg_contradiction_in(const struct statreg_stat *stat)
{
    const struct statreg_kind_info *kind = &srg_kinds[stat->kind];
    uint64_t figures = srg_figures_of(stat->kind, stat->options);
    bool has_extremes = figures & SRG_FIGURE(MIN);
    const char *fault = NULL;

    if (stat->first_bin > SRG_MAX_BINS || stat->bin_count > SRG_MAX_BINS - stat->first_bin ||
        (stat->bin_count && !stat->bins))
        return "the bins are NULL, or past the last that there can be";
    if (kind->is_gauge && stat->count && !stat->options->range)
        return "a gauge without \"range\" has no \"count\"";
    if (has_extremes && (stat->count || stat->kind == STATREG_TIMER) &&
        (kind->is_real ? stat->real_min > stat->real_max : stat->min > stat->max))
        return "\"min\" is above \"max\"";
    if (kind->is_profile && (stat->sum.high < 0 || stat->min < 0))
        return "a time is negative";
    if (stat->kind == STATREG_TIMER)
        return check_timer(stat);
    if (figures & SRG_FIGURE(SUM) && (fault = check_sum(stat, has_extremes)))
        return fault;
    if (figures & SRG_FIGURE(SQUARES) && !squares_fit(stat))
        return "\"squares\" does not fit \"count\", \"sum\", \"min\" and \"max\"";
    if (figures & (SRG_FIGURE(DETAILS) | SRG_FIGURE(BUCKETS)))
        return check_bins(stat, figures & SRG_FIGURE(DETAILS));
    return NULL;
}

static bool is_zero_between(const void *start, const void *end)
{
    return srg_all_zero(start, (size_t)((const char *)end - (const char *)start));
}

static bool has_unknown_figure(const struct statreg_stat *stat)
{
    return !is_zero_between(&stat->unknown + 1, (const void *)&stat->exemplars) ||
           !is_zero_between(&stat->exemplar_count + 1, &stat->reserved + 1);
}

int srg_check_stat(const struct statreg_stat *stat, struct srg_spelling *spelling,
                   struct statreg_stat *checked)
{
    if (!stat || !stat->name)
        return srg_fail(-EFAULT, "the stat or its name is NULL");
    if (!statreg_kind_name(stat->kind))
        return srg_fail(-EINVAL, "the stat is of a kind that this version does not know");
    if (has_unknown_figure(stat))
        return srg_fail(-EINVAL, "the stat has a figure that this version does not know");
    int error = srg_spell(spelling, stat->kind, stat->name, stat->options);
    if (error)
        return error;
    *checked = *stat;
    checked->key = spelling->text;
    checked->options = &spelling->options;
    const char *fault = srg_contradiction_in(checked);
    fault = fault ? fault : srg_exemplar_fault(checked);
    if (fault)
        srg_spelling_free(spelling);
    return fault ? srg_fail(-EDOM, fault) : 0;
}

#include "commands/change.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/message.h"

struct comparison {
    const struct compared_run *before, *after;
    const struct criteria *criteria;
    change_visitor *visit;
    void *context;
    struct measures measures;
};

double change_percent(const struct change *change)
{
    long double rise = change->to - change->from;
    if (change->from == 0 || isinf(change->from))
        return (double)rise * INFINITY;
    return (double)(100 * rise / fabsl(change->from));
}

/* A figure that becomes undefined, or defined, has moved by no known amount, so it always fails. */
static bool figure_fails(const struct change *change, const struct criteria *criteria)
{
    long double rise = change->to - change->from;
    if (isnan(rise))
        return true;
    if (criteria->direction == (rise > 0 ? DOWN : UP))
        return false;
    return (double)fabsl(rise) > criteria->tolerance &&
           fabs(change_percent(change)) > criteria->threshold;
}

static void compare_figure(const struct comparison *comparison, struct change *change,
                           long double from, long double to)
{
    if (from == to || (isnan(from) && isnan(to)))
        return;
    change->from = from;
    change->to = to;
    change->fails = figure_fails(change, comparison->criteria);
    comparison->visit(comparison->context, change);
}

struct detail {
    const char *name;
    int64_t from, to;
};

static int changes_by_name(const void *a, const void *b)
{
    return strcmp(((const struct detail *)a)->name, ((const struct detail *)b)->name);
}

/* A detail that one side has not named is 0 there. */
static void compare_details(const struct comparison *comparison, struct change *change)
{
    const struct statreg_options *before = change->before->options, *after = change->after->options;
    struct detail *details =
        allocated(calloc(before->detail_count + after->detail_count, sizeof *details));
    size_t count = 0;

    for (size_t i = 0; i < before->detail_count; i++)
        details[count++] = (struct detail){before->details[i],
                                           .from = (int64_t)statreg_stat_bin(change->before, i)};
    for (size_t i = 0; i < after->detail_count; i++)
        details[count++] =
            (struct detail){after->details[i], .to = (int64_t)statreg_stat_bin(change->after, i)};
    qsort(details, count, sizeof *details, changes_by_name);

    change->figure = STATREG_FIGURE_VALUE;
    for (size_t i = 0; i < count; i++) {
        struct detail both = details[i];
        if (i + 1 < count && changes_by_name(&both, &details[i + 1]) == 0) {
            both.from += details[++i].from;
            both.to += details[i].to;
        }
        change->detail = both.name;
        compare_figure(comparison, change, both.from, both.to);
    }
    free(details);
}

/* The tree leaves out a timer that took no time. */
static double self_time_in(const struct compared_run *run, const char *key)
{
    struct statreg_stat stat;
    return statreg_snapshot_find(run->self_times, key, &stat) == 0 ? stat.real : 0;
}

static void compare_stats(const struct comparison *comparison, const struct statreg_stat *before,
                          const struct statreg_stat *after)
{
    const struct criteria *criteria = comparison->criteria;
    struct change change = {FIGURE_CHANGED, .fails = true, .before = before, .after = after};

    if (!before || !after) {
        change.type = before ? KEY_REMOVED : KEY_ADDED;
        change.fails = !(before ? criteria->allow_removed : criteria->allow_added);
    } else if (before->kind != after->kind) {
        change.type = KIND_CHANGED;
    } else if (units_differ(before, after)) {
        change.type = UNIT_CHANGED;
    }
    if (change.type != FIGURE_CHANGED) {
        comparison->visit(comparison->context, &change);
        return;
    }

    uint64_t figures = criteria->main_figures ? statreg_kind_get_info(after->kind)->main_figures
                                              : criteria->figures;
    for (size_t i = 0; i < comparison->measures.count; i++)
        if (figures & STATREG_FIGURE_BIT(change.figure = comparison->measures.figures[i]))
            compare_figure(comparison, &change, statreg_stat_figure(before, change.figure),
                           statreg_stat_figure(after, change.figure));
    if (figures & STATREG_FIGURE_BIT(STATREG_FIGURE_VALUE) &&
        (before->options->detail_count || after->options->detail_count))
        compare_details(comparison, &change);
    if (criteria->self_time && after->kind == STATREG_TIMER) {
        change.figure = STATREG_FIGURE_SUM;
        change.is_self_time = true;
        compare_figure(comparison, &change, self_time_in(comparison->before, before->key),
                       self_time_in(comparison->after, after->key));
    }
}

void visit_changes(const struct compared_run *before, const struct compared_run *after,
                   const struct criteria *criteria, change_visitor *visit, void *context)
{
    const struct comparison comparison = {before, after, criteria, visit, context, list_measures()};

    for (size_t i = 0, j = 0;;) {
        struct statreg_stat old, new;
        bool has_old = statreg_snapshot_at(before->stats, i, &old) == 0;
        bool has_new = statreg_snapshot_at(after->stats, j, &new) == 0;
        if (!has_old && !has_new)
            return;
        int order = !has_old ? 1 : !has_new ? -1 : strcmp(old.key, new.key);
        compare_stats(&comparison, order <= 0 ? &old : NULL, order >= 0 ? &new : NULL);
        i += order <= 0;
        j += order >= 0;
    }
}

/*
 * An interval is never divided, so every count stays exact. Where the intervals of several writers
 * overlap, each goes to the period in which it starts.
 */
#include "html/periods.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <statreg/combine.h>

#include "common/figure.h"
#include "common/message.h"

enum {
    MOST_PERIODS = 720,
    FEWEST_PERIODS = 16,
    MOST_WEIGHT = 1 << 24, /* of all periods together, unless they are down to the fewest */
    STAT_WEIGHT = 16,      /* and each bucket or detail weighs 1 */
};

/* Times that differ by less than this fraction of an interval count as the same. */
static const double time_jitter = 0.02;

struct periods {
    struct period list[MOST_PERIODS + 1];
    size_t count;
    size_t stride;       /* how many intervals fill a period */
    double bridged_gap;  /* the longest that a period may hold, in a log that is full of gaps */
    struct period *open; /* NULL, or the period whose stats are in the builder */
    statreg_builder *builder;
};

struct periods *periods_new(void)
{
    struct periods *periods = allocated(calloc(1, sizeof *periods));
    periods->stride = 1;
    periods->builder = allocated(statreg_builder_new());
    return periods;
}

void periods_free(struct periods *periods)
{
    for (size_t i = 0; i < periods->count; i++)
        statreg_snapshot_free(periods->list[i].stats);
    statreg_builder_free(periods->builder);
    free(periods);
}

static bool stood_still(const struct statreg_stat *stat)
{
    return !is_gauge(stat) && !stat->value && !stat->count && !stat->sum.low && !stat->sum.high &&
           !stat->warmups && !stat->work && !stat->options->detail_count;
}

/* Returns whether the stat fits what the builder has of its key. */
static bool merge_into_period(statreg_builder *builder, struct statreg_stat stat)
{
    struct statreg_options options = *stat.options;
    struct statreg_stat old;
    stat.options = &options;
    if (is_gauge(&stat) && !options.range) {
        options.range = true;
        bool is_number = !isnan(stat.real);
        stat.count = is_number;
        stat.min = stat.max = stat.value;
        stat.real_min = stat.real_max = is_number ? stat.real : 0;
    }
    int error = statreg_builder_merge_interval(builder, &stat);
    if (error == -EPROTOTYPE && statreg_builder_find(builder, stat.key, &old) == 0 &&
        !units_differ(&old, &stat)) {
        options.unit = old.options->unit;
        error = statreg_builder_merge_interval(builder, &stat);
    }
    if (error == -ENOMEM)
        expect_success(error);
    return !error;
}

static void close_period(struct periods *periods)
{
    struct period *period = periods->open;
    struct statreg_stat stat;
    if (!period)
        return;
    expect_success(statreg_builder_finish(periods->builder, period->stats));
    period->weight = 0;
    for (size_t i = 0; statreg_snapshot_at(period->stats, i, &stat) == 0; i++)
        period->weight += STAT_WEIGHT + stat.bin_count;
    periods->open = NULL;
}

/* Moves a period's stats into the builder, but for the keys that it has already. */
static void reopen_period(struct periods *periods, struct period *period)
{
    struct statreg_stat stat, newer;
    for (size_t i = 0; statreg_snapshot_at(period->stats, i, &stat) == 0; i++)
        if (statreg_builder_find(periods->builder, stat.key, &newer) != 0)
            merge_into_period(periods->builder, stat);
    periods->open = period;
}

/* As in the total of a log, a key that is defined anew counts from there on. */
static void add_to_period(struct periods *periods, struct period *period,
                          const statreg_snapshot *more)
{
    statreg_builder *redefined = NULL;
    struct statreg_stat stat;
    if (periods->open != period) {
        close_period(periods);
        reopen_period(periods, period);
    }
    for (size_t i = 0; statreg_snapshot_at(more, i, &stat) == 0; i++) {
        if (stood_still(&stat) || merge_into_period(periods->builder, stat))
            continue;
        redefined = redefined ? redefined : allocated(statreg_builder_new());
        merge_into_period(redefined, stat);
    }
    if (!redefined)
        return;
    close_period(periods);
    statreg_builder_free(periods->builder);
    periods->builder = redefined;
    reopen_period(periods, period);
}

static void join_with_next(struct periods *periods, size_t index)
{
    struct period *period = &periods->list[index], *next = period + 1;
    close_period(periods);
    add_to_period(periods, period, next->stats);
    close_period(periods);
    period->end = next->end;
    period->seconds += next->seconds;
    period->intervals += next->intervals;
    statreg_snapshot_free(next->stats);
    memmove(next, next + 1, (--periods->count - index - 1) * sizeof *next);
}

static double gap_after(const struct periods *periods, size_t index)
{
    return index + 1 < periods->count ? periods->list[index + 1].start - periods->list[index].end
                                      : INFINITY;
}

/* Joins the periods in pairs, and across long gaps only if there is no other way to make room. */
static void join_pairs(struct periods *periods)
{
    size_t goal = periods->count * 3 / 4;
    for (;;) {
        for (size_t i = 0; i + 1 < periods->count; i++)
            if (gap_after(periods, i) <= fmax(periods->list[i].seconds, periods->bridged_gap))
                join_with_next(periods, i);
        if (periods->count <= goal)
            break;
        periods->bridged_gap = 2 * fmax(periods->bridged_gap, periods->list[0].seconds);
    }
    periods->stride *= 2;
}

static bool is_too_much(const struct periods *periods, size_t least_weight)
{
    size_t weight = 0;
    for (size_t i = 0; i < periods->count; i++)
        weight += periods->list[i].weight > least_weight ? periods->list[i].weight : least_weight;
    return periods->count > (weight > MOST_WEIGHT ? FEWEST_PERIODS : MOST_PERIODS);
}

static void insert_period(struct periods *periods, size_t index, double start)
{
    struct period *period = &periods->list[index];
    close_period(periods);
    memmove(period + 1, period, (periods->count++ - index) * sizeof *period);
    *period = (struct period){start, start, .stats = allocated(statreg_snapshot_new())};
}

static struct period *period_for(struct periods *periods, double end, double seconds)
{
    double start = end - seconds, slack = time_jitter * seconds;
    size_t next = periods->count;
    while (next > 0 && periods->list[next - 1].start > start + slack)
        next--;
    double gap = next ? start - periods->list[next - 1].end : INFINITY;
    bool overlaps = gap < -slack, follows = gap <= seconds / 2;
    bool has_room = next && (follows || gap <= periods->bridged_gap) &&
                    periods->list[next - 1].intervals < periods->stride;
    if (!overlaps && !has_room) {
        insert_period(periods, next, follows ? periods->list[next - 1].end : start);
        next++;
    }

    struct period *period = &periods->list[next - 1];
    if (!overlaps) {
        period->seconds += seconds;
        period->intervals++;
    }
    while (next < periods->count && periods->list[next].end <= end + slack)
        join_with_next(periods, next - 1);
    if (!overlaps || seconds > 2 * period->seconds) {
        period->end = next < periods->count ? fmin(end, periods->list[next].start) : end;
        period->seconds = fmax(period->seconds, seconds);
    }
    /* A long interval that took in short ones ran beside them. */
    period->seconds = fmin(period->seconds, fmax(period->end - period->start, seconds));
    return period;
}

void periods_add(struct periods *periods, const statreg_snapshot *interval)
{
    const struct statreg_snapshot_info *info = statreg_snapshot_get_info(interval);
    size_t count = periods->count;
    if (!info->time_ns || (!info->interval_ns && !count))
        return;
    struct period *period = info->interval_ns ? period_for(periods, (double)info->time_ns / 1e9,
                                                           (double)info->interval_ns / 1e9)
                                              : &periods->list[count - 1];
    add_to_period(periods, period, interval);
    while (periods->count > count && is_too_much(periods, 0))
        join_pairs(periods);
}

static int compare_seconds(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The rate of a sliver, such as a program's last report makes, would be a false peak. */
static void join_slivers(struct periods *periods)
{
    double lengths[MOST_PERIODS + 1] = {0};
    for (size_t i = 0; i < periods->count; i++)
        lengths[i] = periods->list[i].seconds;
    qsort(lengths, periods->count, sizeof *lengths, compare_seconds);
    double least = (1 - time_jitter) * lengths[periods->count / 2] / 2;

    for (size_t i = 0; i < periods->count;) {
        bool has_before = i > 0 && gap_after(periods, i - 1) < least;
        bool has_after = gap_after(periods, i) < least;
        if (periods->list[i].seconds >= least || (!has_before && !has_after))
            i++;
        else if (!has_before || (has_after && periods->list[i + 1].seconds < least))
            join_with_next(periods, i);
        else
            join_with_next(periods, i - 1);
    }
}

void periods_finish(struct periods *periods, size_t stat_count)
{
    close_period(periods);
    while (is_too_much(periods, STAT_WEIGHT * stat_count))
        join_pairs(periods);
    join_slivers(periods);
}

size_t periods_count(const struct periods *periods)
{
    return periods->count;
}

const struct period *periods_at(const struct periods *periods, size_t index)
{
    return &periods->list[index];
}

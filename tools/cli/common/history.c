/*
 * A lone writer's snapshots become one period each, so its rates are those of its intervals. The
 * intervals of several writers overlap, and each is divided among the periods that it touches.
 */
#include "common/history.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "common/figure.h"
#include "common/message.h"

enum {
    MOST_PERIODS = 512,
    FEWEST_PERIODS = 16,
    MOST_VALUES = 1 << 21, /* of all series together, unless they are down to the fewest periods */
    FLAT_KEY_SIZE = 2 * STATREG_MAX_KEY + 2,
};

/* Times that differ by less than this fraction of an interval count as the same. */
static const double jitter = 0.02;

struct series {
    struct series *next;
    char *key, *unit; /* the unit is NULL until a snapshot names one, and if it counts samples */
    bool gauge, counts_samples;
    double *values; /* for each period: the amount counted in it, or a gauge's last value */
};

/* In seconds since the history's origin. */
struct span {
    double start, end;
};

struct history {
    bool recent, overlapped;
    int64_t origin_ns;
    size_t count, capacity, series_count, left_out;
    double edges[MOST_PERIODS + 1];
    double covered[MOST_PERIODS]; /* the seconds of each period that a snapshot speaks of */
    double shortest, settled;
    struct series *series;
    void *tree; /* of the series, for tsearch(3) */
};

struct history *history_new(bool recent)
{
    struct history *history = allocated(calloc(1, sizeof *history));
    history->recent = recent;
    history->capacity = recent ? 2 * RECENT_PERIODS : MOST_PERIODS;
    return history;
}

static void free_series(void *item)
{
    struct series *series = item;
    free(series->key);
    free(series->unit);
    free(series->values);
    free(series);
}

void history_free(struct history *history)
{
    tdestroy(history->tree, free_series);
    free(history);
}

/* A key that comes back as another thing, or in another unit, is another series. */
static int compare_series(const void *left, const void *right)
{
    const struct series *a = left, *b = right;
    int order = strcmp(a->key, b->key);
    if (!order)
        order = a->gauge != b->gauge ? a->gauge - b->gauge : a->counts_samples - b->counts_samples;
    return order || !a->unit || !b->unit ? order : strcmp(a->unit, b->unit);
}

static struct series series_like(char key[FLAT_KEY_SIZE], const struct statreg_stat *stat,
                                 size_t detail)
{
    char *end = stpcpy(key, stat->key);
    if (detail != WHOLE_STAT)
        stpcpy(stpcpy(end, "/"), stat->options->details[detail]);
    return (struct series){.key = key,
                           .unit = has_samples(stat) ? NULL : (char *)stat->options->unit,
                           .gauge = is_gauge(stat),
                           .counts_samples = has_samples(stat)};
}

const struct series *history_find(const struct history *history, const struct statreg_stat *stat,
                                  size_t detail)
{
    char key[FLAT_KEY_SIZE];
    struct series like = series_like(key, stat, detail);
    struct series **found = tfind(&like, &history->tree, compare_series);
    return found ? *found : NULL;
}

static void clear_from(const struct history *history, struct series *series, size_t first)
{
    for (size_t i = first; i < history->capacity; i++)
        series->values[i] = series->gauge ? NAN : 0;
}

static bool is_clear(const struct history *history, const struct series *series)
{
    for (size_t i = 0; i < history->count; i++)
        if (series->gauge ? !isnan(series->values[i]) : series->values[i] != 0)
            return false;
    return true;
}

static void forget_older_half(struct history *history)
{
    size_t gone = history->count / 2, kept = history->count -= gone;
    memmove(history->edges, history->edges + gone, (kept + 1) * sizeof(double));
    memmove(history->covered, history->covered + gone, kept * sizeof(double));
    for (struct series **link = &history->series, *series; (series = *link);) {
        memmove(series->values, series->values + gone, kept * sizeof(double));
        clear_from(history, series, kept);
        if (!is_clear(history, series)) {
            link = &series->next;
            continue;
        }
        *link = series->next;
        tdelete(series, &history->tree, compare_series);
        free_series(series);
        history->series_count--;
    }
}

/* Numbers the runs of periods that fit in `longest`. A longer period, as a gap may be, is alone. */
static size_t find_runs(const struct history *history, double longest, size_t runs[MOST_PERIODS])
{
    size_t count = 0;
    for (size_t i = 0, first = 0; i < history->count; i++) {
        if (i == 0 || history->edges[i + 1] - history->edges[first] > longest) {
            first = i;
            count++;
        }
        runs[i] = count - 1;
    }
    return count;
}

static void join_runs(double *values, const size_t *runs, size_t count, bool keep_last)
{
    for (size_t i = 0; i < count; i++) {
        double *joined = &values[runs[i]];
        if (i == 0 || runs[i] != runs[i - 1])
            *joined = values[i];
        else if (!isnan(values[i]))
            *joined = keep_last ? values[i] : *joined + values[i];
    }
}

/* Frees at least half of the capacity. */
static void lengthen_periods(struct history *history)
{
    size_t runs[MOST_PERIODS], count = history->count, joined;
    history->shortest = (history->edges[count] - history->edges[0]) / (double)history->capacity;
    while ((joined = find_runs(history, 2 * history->shortest, runs)) > history->capacity / 2)
        history->shortest *= 1.25;

    history->count = joined;
    join_runs(history->covered, runs, count, false);
    join_runs(history->edges + 1, runs, count, true);
    for (struct series *series = history->series; series; series = series->next) {
        join_runs(series->values, runs, count, series->gauge);
        clear_from(history, series, joined);
    }
}

static void halve_capacity(struct history *history)
{
    if (history->count > history->capacity / 2)
        lengthen_periods(history);
    history->capacity /= 2;
    for (struct series *series = history->series; series; series = series->next)
        series->values = allocated(reallocarray(series->values, history->capacity, sizeof(double)));
}

static struct series *add_series(struct history *history, const struct series *like)
{
    history->series_count++;
    if (!history->recent && history->capacity > FEWEST_PERIODS &&
        history->series_count * history->capacity > MOST_VALUES)
        halve_capacity(history);
    struct series *series = allocated(malloc(sizeof *series));
    *series = *like;
    series->next = history->series;
    series->key = allocated(strdup(like->key));
    series->unit = like->unit ? allocated(strdup(like->unit)) : NULL;
    series->values = allocated(calloc(history->capacity, sizeof(double)));
    clear_from(history, series, 0);
    allocated(tsearch(series, &history->tree, compare_series));
    return history->series = series;
}

static struct series *series_for(struct history *history, const struct statreg_stat *stat,
                                 size_t detail)
{
    char key[FLAT_KEY_SIZE];
    struct series like = series_like(key, stat, detail);
    struct series **found = tfind(&like, &history->tree, compare_series);
    if (found && like.unit && !(*found)->unit)
        (*found)->unit = allocated(strdup(like.unit));
    return found ? *found : add_series(history, &like);
}

static void open_period(struct history *history, double end)
{
    if (history->count == history->capacity)
        (history->recent ? forget_older_half : lengthen_periods)(history);
    history->covered[history->count++] = 0;
    history->edges[history->count] = end;
}

static double overlap(const struct history *history, size_t period, struct span span)
{
    return fmax(0, fmin(span.end, history->edges[period + 1]) -
                       fmax(span.start, history->edges[period]));
}

/* Makes the periods reach to the end of the span, whose start it may move by the jitter. */
static void cover(struct history *history, struct span *span)
{
    if (history->count == 0)
        history->edges[0] = history->settled = span->start;
    double length = span->end - span->start, last = history->edges[history->count];
    bool overlaps = last - span->start > jitter * length;
    if (!overlaps)
        span->start = fmax(span->start, last);
    history->settled =
        fmax(history->settled, overlaps || history->overlapped ? span->start : span->end);
    history->overlapped = overlaps;

    for (size_t i = history->count; i > 0 && history->edges[i] > span->start; i--)
        history->covered[i - 1] = fmax(history->covered[i - 1], overlap(history, i - 1, *span));
    if (span->end <= last)
        return;

    bool gap = span->start - last > fmax(length / 2, history->shortest);
    double least = fmax(overlaps ? (1 - jitter) * length : 0, history->shortest);
    if (gap)
        open_period(history, span->start);
    if (history->count == 0 || gap ||
        (last - history->edges[history->count - 1] >= least && span->end - last > jitter * length))
        open_period(history, span->end);
    history->edges[history->count] = span->end;
    history->covered[history->count - 1] += span->end - fmax(span->start, last);
}

struct addition {
    struct history *history;
    struct span span;
    double seconds; /* that the amounts took, which can be more than the span */
};

static void add_amount(const struct addition *addition, const struct statreg_stat *stat,
                       size_t detail, double amount)
{
    struct history *history = addition->history;
    if (amount == 0)
        return;
    double *values = series_for(history, stat, detail)->values;
    for (size_t i = history->count; i > 0 && history->edges[i] > addition->span.start; i--)
        values[i - 1] += amount * overlap(history, i - 1, addition->span) / addition->seconds;
}

/* Unlike statreg_snapshot_subtract, this knows of no restart: a total may fall, or wrap. */
static void add_stat(const struct addition *addition, const struct statreg_stat *stat,
                     const struct statreg_stat *old)
{
    if (has_samples(stat))
        add_amount(addition, stat, WHOLE_STAT,
                   (double)(stat->count - (stat->count < old->count ? 0 : old->count)));
    else if (!is_gauge(stat))
        add_amount(addition, stat, WHOLE_STAT,
                   (double)(int64_t)((uint64_t)stat->value - (uint64_t)old->value) /
                       pow(10, statreg_stat_decimals(stat)));
    for (size_t i = 0; i < stat->options->detail_count; i++)
        add_amount(addition, stat, i,
                   (double)(int64_t)(statreg_stat_bin(stat, i) - statreg_stat_bin(old, i)));
}

static double seconds_between(__int128_t start_ns, __int128_t end_ns)
{
    return (double)(end_ns - start_ns) / 1e9;
}

/* Whether both hold totals since one moment. A program that has restarted has a later one. */
static bool continues(const struct statreg_snapshot_info *now,
                      const struct statreg_snapshot_info *before)
{
    double passed = seconds_between(before->time_ns, now->time_ns);
    double grown = seconds_between(before->interval_ns, now->interval_ns);
    return before->time_ns && !before->reset && grown > 0 && passed < 2 * grown &&
           fabs(passed - grown) < 0.05 + grown / 1000;
}

double history_add_counts(struct history *history, const statreg_snapshot *snapshot,
                          const statreg_snapshot *before)
{
    const struct statreg_snapshot_info *info = statreg_snapshot_get_info(snapshot);
    const struct statreg_snapshot_info *old_info = statreg_snapshot_get_info(before);
    bool continued = continues(info, old_info);
    if (history->count == 0)
        history->origin_ns = info->time_ns;
    double end = seconds_between(history->origin_ns, info->time_ns);
    double seconds = seconds_between(continued ? old_info->interval_ns : 0, info->interval_ns);
    struct span span = {end - seconds, end};

    /* Fresh totals give an average, and only for the time that the old ones left open. */
    bool averaged = !continued && old_info->time_ns && !old_info->reset;
    if (averaged)
        span.start = fmax(span.start, seconds_between(history->origin_ns, old_info->time_ns));
    bool too_early = history->count > 0 && end <= history->edges[0];
    history->left_out += too_early;
    if (!info->time_ns || too_early || span.start >= span.end)
        return 0;
    cover(history, &span);

    struct addition addition = {history, span, averaged ? seconds : span.end - span.start};
    struct statreg_stat stat, old;
    for (size_t i = 0; statreg_snapshot_at(snapshot, i, &stat) == 0; i++) {
        if (!continued || statreg_snapshot_find(before, stat.key, &old) || old.kind != stat.kind ||
            units_differ(&old, &stat) ||
            statreg_stat_decimals(&old) != statreg_stat_decimals(&stat))
            old = (struct statreg_stat){0};
        add_stat(&addition, &stat, &old);
    }
    return continued || info->reset ? seconds : 0;
}

void history_set_gauges(struct history *history, const statreg_snapshot *snapshot)
{
    struct statreg_stat stat;
    for (size_t i = 0; history->count && statreg_snapshot_at(snapshot, i, &stat) == 0; i++) {
        if (!is_gauge(&stat))
            continue;
        struct series *series = series_for(history, &stat, WHOLE_STAT);
        series->values[history->count - 1] =
            (double)statreg_stat_figure(&stat, STATREG_FIGURE_VALUE);
    }
}

size_t history_periods(const struct history *history)
{
    return history->count;
}

size_t history_settled_periods(const struct history *history)
{
    size_t count = history->count;
    while (count > 1 && history->edges[count] - history->settled >
                            jitter * (history->edges[count] - history->edges[count - 1]))
        count--;
    return count;
}

double history_time(const struct history *history, size_t period)
{
    return (double)history->origin_ns / 1e9 + history->edges[period];
}

size_t history_left_out(const struct history *history)
{
    return history->left_out;
}

double history_value(const struct history *history, const struct series *series, size_t period)
{
    if (series && series->gauge)
        return series->values[period];
    double seconds = history->covered[period];
    return seconds > 0 ? (series ? series->values[period] / seconds : 0) : NAN;
}

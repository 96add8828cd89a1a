#include "top/past.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <statreg/ratio.h>

#include "common/figure.h"
#include "common/message.h"

enum {
    /* With many stats the past is shorter, though never too short for a trend. */
    MOST_PAST_POINTS = 1 << 20,
    SHORTEST_PAST = 20,
};

struct past_point {
    char *name;
    double values[CURVES];
};

/* A stat that counted nothing has no point. */
struct past_period {
    atomic_size_t holders;
    struct statreg_snapshot_info info;
    struct past_point *points; /* by name */
    size_t count, room;
};

bool has_buckets(const struct statreg_stat *stat)
{
    return statreg_stat_figures(stat) & STATREG_FIGURE_BIT(STATREG_FIGURE_BUCKETS);
}

double rate_over(const struct statreg_stat *stat, size_t detail, double seconds)
{
    if (is_gauge(stat) || seconds <= 0)
        return NAN;
    if (detail != WHOLE_STAT)
        return (double)(int64_t)statreg_stat_bin(stat, detail) / seconds;
    enum statreg_figure counted = has_samples(stat) ? STATREG_FIGURE_COUNT : STATREG_FIGURE_VALUE;
    return (double)statreg_stat_figure(stat, counted) / seconds;
}

/* A key that comes back as another kind, or in another unit, has another past. */
static char *name_in_past(struct subject subject)
{
    const struct statreg_stat *stat = subject.stat;
    if (!stat)
        return text_of("%s", subject.ratio);
    return text_of("%s\n%s\n%d%s", stat->key,
                   subject.detail == WHOLE_STAT ? "" : stat->options->details[subject.detail],
                   stat->kind, stat->options->unit ? stat->options->unit : "");
}

static int points_by_name(const void *a, const void *b)
{
    return strcmp(((const struct past_point *)a)->name, ((const struct past_point *)b)->name);
}

static double *add_past_point(struct past_period *period, struct subject subject, double value)
{
    if (period->count == period->room) {
        period->room = 2 * period->room + 1;
        period->points =
            allocated(reallocarray(period->points, period->room, sizeof *period->points));
    }
    struct past_point *point = &period->points[period->count++];
    *point = (struct past_point){name_in_past(subject), {value, NAN, NAN}};
    return point->values;
}

static void add_stat_points(struct past_period *period, const struct statreg_stat *stat)
{
    double seconds = (double)period->info.interval_ns / 1e9;
    double value = is_gauge(stat) ? (double)statreg_stat_figure(stat, STATREG_FIGURE_VALUE)
                                  : rate_over(stat, WHOLE_STAT, seconds);
    if (is_gauge(stat) || value != 0) {
        double *values = add_past_point(period, (struct subject){stat, WHOLE_STAT, NULL}, value);
        values[TYPICAL_CURVE] = (double)statreg_stat_figure(
            stat, has_buckets(stat) ? STATREG_FIGURE_P50 : STATREG_FIGURE_MEAN);
        values[TAIL_CURVE] = (double)statreg_stat_figure(stat, STATREG_FIGURE_P99);
    }
    for (size_t i = 0; i < stat->options->detail_count; i++)
        if (statreg_stat_bin(stat, i))
            add_past_point(period, (struct subject){stat, i, NULL}, rate_over(stat, i, seconds));
}

static struct past_period *past_period_new(const statreg_snapshot *interval)
{
    struct past_period *period = allocated(calloc(1, sizeof *period));
    atomic_init(&period->holders, 1);
    period->info = *statreg_snapshot_get_info(interval);

    struct statreg_stat stat;
    for (size_t i = 0; statreg_snapshot_at(interval, i, &stat) == 0; i++)
        add_stat_points(period, &stat);
    statreg_ratios *ratios = allocated(statreg_ratios_new(interval));
    const struct statreg_ratio *ratio;
    for (size_t i = 0; (ratio = statreg_ratios_at(ratios, i)); i++)
        add_past_point(period, (struct subject){.ratio = ratio->key}, ratio->value);
    statreg_ratios_free(ratios);

    if (period->count)
        qsort(period->points, period->count, sizeof *period->points, points_by_name);
    return period;
}

static void drop_past_period(struct past_period *period)
{
    if (atomic_fetch_sub(&period->holders, 1) > 1)
        return;
    for (size_t i = 0; i < period->count; i++)
        free(period->points[i].name);
    free(period->points);
    free(period);
}

void past_add(struct past *past, const statreg_snapshot *interval)
{
    struct past_period *period = past_period_new(interval);
    size_t most = MIN(MAX(MOST_PAST_POINTS / (period->count + 1), SHORTEST_PAST), LONGEST_PAST);
    size_t gone = past->count - MIN(past->count, most - 1);

    for (size_t i = 0; i < past->count; i++) {
        if (i < gone)
            drop_past_period(past->periods[i]);
        else
            past->periods[i - gone] = past->periods[i];
    }
    past->count -= gone;
    past->periods[past->count++] = period;
}

struct past past_copy(const struct past *past)
{
    for (size_t i = 0; i < past->count; i++)
        atomic_fetch_add(&past->periods[i]->holders, 1);
    return *past;
}

void past_clear(struct past *past)
{
    while (past->count)
        drop_past_period(past->periods[--past->count]);
}

void past_values(const struct past *past, struct subject subject, enum curve curve, double *values,
                 size_t count)
{
    struct past_point wanted = {.name = name_in_past(subject)};
    double idle = curve == MAIN_CURVE && subject.stat && !is_gauge(subject.stat) ? 0 : NAN;

    for (size_t age = 1; age <= count; age++) {
        const struct past_period *period =
            age <= past->count ? past->periods[past->count - age] : NULL;
        const struct past_point *point =
            period && period->count
                ? bsearch(&wanted, period->points, period->count, sizeof wanted, points_by_name)
                : NULL;
        values[count - age] = point ? point->values[curve] : period ? idle : NAN;
    }
    free(wanted.name);
}

double past_seconds(const struct past *past, size_t count)
{
    if (!count || !past->count)
        return 0;
    const struct past_period *first = past->periods[past->count - MIN(count, past->count)];
    __int128_t end_ns = past->periods[past->count - 1]->info.time_ns;
    return (double)(end_ns - first->info.time_ns + first->info.interval_ns) / 1e9;
}

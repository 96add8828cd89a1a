/* A stat's figures decide what it becomes, whatever its kind. statreg/otlp.h has the outcome. */
#include "points.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <statreg/exponential.h>
#include <statreg/figures.h>

#include "attribute.h"
#include "exemplars.h"
#include "message.h"
#include "units.h"

#define BIT(figure) STATREG_FIGURE_BIT(STATREG_FIGURE_##figure)
#define TIMER_ROOT "timer"

enum {
    SCALE = 6, /* buckets 1.1% wide, which is about as fine as the stat's own */
    MOST_ATTRIBUTES = STATREG_MAX_LABELS + 2,
};

/* What a stat's points have in common. */
struct series {
    struct srg_otlp_points *points;
    const struct statreg_stat *stat;
    uint64_t start_ns, time_ns;
    const char *name, *field; /* a slash joins them, if there is a field */
    char *instance;
    Srg__Otlp__Exemplar **exemplars;

    size_t count;
    struct srg_otlp_attribute attributes[MOST_ATTRIBUTES];
    Srg__Otlp__Attribute *list[MOST_ATTRIBUTES];
};

static bool has_label(const struct statreg_options *options, const char *name)
{
    for (size_t i = 0; i < options->label_count; i++)
        if (strcmp(options->labels[i].name, name) == 0)
            return true;
    return false;
}

static void add_attribute(struct series *series, const char *name, const char *value)
{
    size_t i = series->count++;
    series->list[i] = srg_otlp_attribute(&series->attributes[i], name, value);
}

/* `name` starts with "statreg.", which is kept only if a label has the rest. No label has a dot. */
static void add_own_attribute(struct series *series, const char *name, const char *value)
{
    const char *plain = name + strlen("statreg.");
    add_attribute(series, has_label(series->stat->options, plain) ? name : plain, value);
}

/* The instances of a group, like the nodes of the timer tree, are the series of one metric. */
static int identify(struct series *series)
{
    const struct statreg_stat *stat = series->stat;
    const struct statreg_options *options = stat->options;
    size_t length = strlen(stat->name);

    series->name = stat->name;
    for (size_t i = 0; i < options->label_count; i++)
        add_attribute(series, options->labels[i].name, options->labels[i].value);
    if (stat->kind == STATREG_TIMER && strncmp(stat->name, TIMER_ROOT, strlen(TIMER_ROOT)) == 0) {
        const char *path = stat->name + strlen(TIMER_ROOT);
        series->name = "statreg/timer";
        add_own_attribute(series, "statreg.path", *path ? path : "/");
    } else if (options->group && options->field && length > strlen(options->field)) {
        if (!(series->instance = strndup(stat->name, length - strlen(options->field) - 1)))
            return srg_otlp_no_memory();
        series->name = options->group;
        series->field = options->field;
        add_own_attribute(series, "statreg.group", series->instance);
    }
    return 0;
}

static bool make_room(struct srg_otlp_points *points)
{
    if (points->count < points->room)
        return true;
    size_t room = 2 * points->room + 64;
    struct srg_otlp_point **items = realloc(points->items, room * sizeof(struct srg_otlp_point *));
    if (items) {
        points->items = items;
        points->room = room;
    }
    return items;
}

static char *append_part(char *to, const char *part)
{
    return part ? stpcpy(stpcpy(to, "/"), part) : to;
}

/* `suffix` and `unit` may be NULL. */
static int add_point(struct series *series, enum srg_otlp_type type, const char *suffix,
                     const char *unit, const ProtobufCMessage *message)
{
    struct srg_otlp_points *points = series->points;
    const char *help = series->stat->options->help;
    size_t size = protobuf_c_message_get_packed_size(message);
    size_t texts = strlen(series->name) + strlen(series->field ? series->field : "") +
                   strlen(suffix ? suffix : "") + sizeof "//" + srg_otlp_unit_size(unit);
    struct srg_otlp_point *point = make_room(points) ? malloc(sizeof *point + size + texts) : NULL;
    if (!point)
        return srg_otlp_no_memory();

    char *name = (char *)point->bytes + size;
    char *end = append_part(append_part(stpcpy(name, series->name), series->field), suffix);
    srg_otlp_unit(end + 1, unit);
    *point = (struct srg_otlp_point){
        .type = type, .number = points->count, .help = help, .name = name, .unit = end + 1};
    point->size = protobuf_c_message_pack(message, point->bytes);
    points->items[points->count++] = point;
    points->size += size + texts + (help ? strlen(help) : 0);
    return 0;
}

static const char *unit_of(const struct statreg_stat *stat)
{
    return statreg_kind_get_info(stat->kind)->is_profile ? "ns" : stat->options->unit;
}

/* How many steps of a stat's integers make one of its unit. */
static double steps_of(const struct statreg_stat *stat)
{
    double steps = 1;
    for (unsigned i = statreg_stat_decimals(stat); i > 0; i--)
        steps *= 10;
    return steps;
}

static int add_number(struct series *series, enum srg_otlp_type type, const char *suffix,
                      const char *unit, long double value, bool is_whole)
{
    Srg__Otlp__Number number = SRG__OTLP__NUMBER__INIT;

    number.has_start = type == SRG_OTLP_SUM;
    number.start = series->start_ns;
    number.time = series->time_ns;
    number.has_whole = is_whole && value >= -0x1p63L && value < 0x1p63L;
    number.whole = number.has_whole ? (int64_t)value : 0;
    number.has_real = !number.has_whole;
    number.real = (double)value;
    number.n_attributes = series->count;
    number.attributes = series->list;
    int error = add_point(series, type, suffix, unit, &number.base);
    if (!error)
        series->points->items[series->points->count - 1]->is_negative = value < 0;
    return error;
}

/* One that is undefined or unknown is left out. */
static int add_figure(struct series *series, enum statreg_figure figure)
{
    const struct statreg_figure_info *info = statreg_figure_get_info(figure);
    const struct statreg_stat *stat = series->stat;
    const struct statreg_kind_info *kind = statreg_kind_get_info(stat->kind);
    long double value = statreg_stat_figure(stat, figure);
    bool is_value = figure == STATREG_FIGURE_VALUE;
    bool is_level =
        is_value ? kind->is_gauge
                 : info->is_derived || figure == STATREG_FIGURE_MIN || figure == STATREG_FIGURE_MAX;
    bool is_real = info->is_derived || (info->has_unit && (kind->is_real || kind->has_decimals));

    if (isnan(value) && !is_value)
        return 0;
    return add_number(series, is_level ? SRG_OTLP_GAUGE : SRG_OTLP_SUM,
                      is_value ? NULL : info->name, info->has_unit ? unit_of(stat) : NULL, value,
                      !is_real);
}

/* A last point without the attribute has the rest, so that the points add up to the total. */
static int add_details(struct series *series)
{
    const struct statreg_stat *stat = series->stat;
    uint64_t rest = (uint64_t)stat->value;
    int error = 0;

    for (size_t i = 0; i < stat->options->detail_count && !error; i++) {
        uint64_t part = statreg_stat_bin(stat, i);
        add_own_attribute(series, "statreg.detail", stat->options->details[i]);
        error = add_number(series, SRG_OTLP_SUM, NULL, unit_of(stat), (int64_t)part, true);
        series->count--;
        rest -= part;
    }
    return error ? error
                 : add_number(series, SRG_OTLP_SUM, NULL, unit_of(stat), (int64_t)rest, true);
}

/* The two messages have these fields under different numbers. */
#define DESCRIBE_SAMPLES(message, series)                                                \
    do {                                                                                 \
        (message).start = (series)->start_ns;                                            \
        (message).time = (series)->time_ns;                                              \
        (message).n_attributes = (series)->count;                                        \
        (message).attributes = (series)->list;                                           \
        (message).n_exemplars = (series)->stat->exemplar_count;                          \
        (message).exemplars = (series)->exemplars;                                       \
        (message).count = (series)->stat->count;                                         \
        (message).sum = (double)statreg_stat_figure((series)->stat, STATREG_FIGURE_SUM); \
        (message).min = (double)statreg_stat_figure((series)->stat, STATREG_FIGURE_MIN); \
        (message).max = (double)statreg_stat_figure((series)->stat, STATREG_FIGURE_MAX); \
        (message).has_min = !isnan((message).min);                                       \
        (message).has_max = !isnan((message).max);                                       \
    } while (0)

/* With no bounds, all samples are in the one open bucket. */
static int add_explicit(struct series *series, size_t bound_count)
{
    const struct statreg_stat *stat = series->stat;
    Srg__Otlp__Histogram histogram = SRG__OTLP__HISTOGRAM__INIT;
    uint64_t *counts = calloc(bound_count + 1, sizeof *counts), rest = stat->count;
    double *bounds = calloc(bound_count + 1, sizeof *bounds);
    size_t used = 0;
    int error = counts && bounds ? 0 : srg_otlp_no_memory();

    for (size_t i = 0; i < bound_count && !error; i++) {
        bounds[used] = (double)statreg_stat_bucket_bound(stat, i) / steps_of(stat);
        /* Two great bounds can be one double. */
        used += used == 0 || bounds[used] > bounds[used - 1];
        counts[used - 1] += statreg_stat_bin(stat, i);
        rest -= statreg_stat_bin(stat, i);
    }
    if (!error) {
        counts[used] = rest;
        DESCRIBE_SAMPLES(histogram, series);
        histogram.n_bounds = used;
        histogram.bounds = bounds;
        histogram.n_counts = used + 1;
        histogram.counts = counts;
        error = add_point(series, SRG_OTLP_HISTOGRAM, NULL, unit_of(stat), &histogram.base);
    }
    free(counts);
    free(bounds);
    return error;
}

static int add_histogram(struct series *series)
{
    const struct statreg_stat *stat = series->stat;
    struct statreg_exponential layout;
    int error = statreg_stat_rebin(stat, SCALE, 1 / steps_of(stat), &layout, NULL, 0);
    if (error)
        return error == -ENOTSUP ? add_explicit(series, stat->options->bound_count) : error;

    Srg__Otlp__Exponential histogram = SRG__OTLP__EXPONENTIAL__INIT;
    Srg__Otlp__Buckets buckets = SRG__OTLP__BUCKETS__INIT;
    if (!(buckets.counts = calloc(layout.length + 1, sizeof *buckets.counts)))
        return srg_otlp_no_memory();
    buckets.n_counts = layout.length;
    buckets.offset = layout.first - 1;
    DESCRIBE_SAMPLES(histogram, series);
    histogram.scale = SCALE;
    histogram.zero_count = layout.zero_count;
    histogram.positive = layout.length ? &buckets : NULL;
    error =
        statreg_stat_rebin(stat, SCALE, 1 / steps_of(stat), &layout, buckets.counts, layout.length);
    if (!error)
        error = add_point(series, SRG_OTLP_EXPONENTIAL, NULL, unit_of(stat), &histogram.base);
    free(buckets.counts);
    return error;
}

static int add_figures(struct series *series)
{
    uint64_t left = statreg_stat_figures(series->stat);
    const struct statreg_figure_info *info;
    int error = 0;

    if (left & BIT(DETAILS)) {
        error = add_details(series);
        left &= ~BIT(VALUE);
    } else if ((left & BIT(SUM)) && series->stat->kind != STATREG_TIMER) {
        /* A histogram of no samples must have no sum, but a timer has that of its open scopes. */
        error = left & BIT(BUCKETS) ? add_histogram(series) : add_explicit(series, 0);
        left &= ~(BIT(COUNT) | BIT(SUM) | BIT(MIN) | BIT(MAX));
    }
    /* A receiver can work out every derived figure but the deviation. */
    for (enum statreg_figure i = 0; !error && (info = statreg_figure_get_info(i)); i++)
        if ((left & STATREG_FIGURE_BIT(i)) && info->is_measure &&
            (!info->is_derived || i == STATREG_FIGURE_STDDEV))
            error = add_figure(series, i);
    return error;
}

int srg_otlp_points_add(struct srg_otlp_points *points, const struct statreg_stat *stat,
                        int64_t start_ns, int64_t time_ns)
{
    struct series series; /* its arrays are large, and mostly unused */

    series.points = points;
    series.stat = stat;
    series.start_ns = (uint64_t)start_ns;
    series.time_ns = (uint64_t)time_ns;
    series.field = series.instance = NULL;
    series.count = 0;
    series.exemplars = stat->exemplar_count ? srg_otlp_exemplars(stat, steps_of(stat)) : NULL;
    int error =
        stat->exemplar_count && !series.exemplars ? srg_otlp_no_memory() : identify(&series);
    if (!error)
        error = add_figures(&series);
    free(series.instance);
    free(series.exemplars);
    return error;
}

void srg_otlp_points_clear(struct srg_otlp_points *points)
{
    for (size_t i = 0; i < points->count; i++)
        free(points->items[i]);
    free(points->items);
    *points = (struct srg_otlp_points){0};
}

/* The series of a Prometheus page, as plain data. */
#include <math.h>
#include <statreg/series.h>
#include <stdlib.h>

#include "base/error.h"
#include "export/bounds.h"
#include "export/samples.h"
#include "export/value.h"
#include "snapshot/snapshot.h"

enum {
    ADDED_LABELS = 3 /* group, statreg_key, and detail or le */
};

/* Too large for the least stack. */
struct tour {
    const statreg_snapshot *snapshot;
    statreg_series_visitor *visit;
    void *context;
    struct statreg_metric metric;
    struct statreg_series series;
    struct statreg_stat stat;
    struct srg_output metric_text, label_text;
    struct statreg_label labels[STATREG_MAX_LABELS + ADDED_LABELS];
    struct statreg_series_bucket buckets[STATREG_MAX_BUCKETS];
};

/* Takes apart the page's {name="value",...}, so that labels are named in one place only. */
static bool read_labels(struct tour *tour, const struct srg_series *series)
{
    const char *from = series->text + series->name_length;
    char *to = srg_output_reserve(&tour->label_text, series->length);
    size_t count = 0;

    if (tour->label_text.error)
        return false;
    for (; *from == '{' || *from == ','; from++, count++) {
        tour->labels[count].name = to;
        for (from++; *from != '='; from++)
            *to++ = *from;
        *to++ = '\0';
        tour->labels[count].value = to;
        for (from += 2; *from != '"'; from++) {
            bool escaped = *from == '\\';
            from += escaped;
            *to++ = (char)(escaped && *from == 'n' ? '\n' : *from);
        }
        *to++ = '\0';
    }
    tour->series.label_count = count;
    return true;
}

static int show(struct tour *tour, double value)
{
    tour->series.value = value;
    int result = tour->visit(tour->context, &tour->series);
    tour->series.is_first = false;
    return result;
}

static int show_labelled(struct tour *tour, struct statreg_label label, double value)
{
    tour->labels[tour->series.label_count++] = label;
    int result = show(tour, value);
    tour->series.label_count--;
    return result;
}

static int show_details(struct tour *tour)
{
    const struct statreg_stat *stat = &tour->stat;
    int result = show(tour, (double)srg_without_detail(stat) / tour->series.divisor);

    for (size_t i = 0; !result && i < stat->options->detail_count; i++)
        result = show_labelled(tour, (struct statreg_label){"detail", stat->options->details[i]},
                               (double)(int64_t)statreg_stat_bin(stat, i) / tour->series.divisor);
    return result;
}

static int show_each_bucket(struct tour *tour, unsigned decimals)
{
    for (struct srg_bound_walk walk = {0}; srg_next_bound(&walk, &tour->stat);) {
        char text[SRG_NUMBER_MAX + 1];
        *srg_format_bound(text, walk.bound, decimals) = '\0';
        int result = show_labelled(tour, (struct statreg_label){"le", text}, (double)walk.count);
        if (result)
            return result;
    }
    return show_labelled(tour, (struct statreg_label){"le", "+Inf"}, (double)tour->stat.count);
}

static size_t list_buckets(struct tour *tour)
{
    const struct statreg_stat *stat = &tour->stat;
    int64_t above = -1;
    size_t count = 0;

    for (struct srg_bound_walk walk = {0}; srg_next_bound(&walk, stat); above = walk.bound)
        tour->buckets[count++] =
            (struct statreg_series_bucket){(double)walk.bound / tour->series.divisor, walk.count,
                                           statreg_stat_exemplar(stat, above, walk.bound)};
    tour->buckets[count] = (struct statreg_series_bucket){
        INFINITY, stat->count, statreg_stat_exemplar(stat, above, INT64_MAX)};
    return count + 1;
}

static void take_stat(struct tour *tour, const struct srg_series *series)
{
    statreg_snapshot_at(tour->snapshot, series->stat, &tour->stat);
    tour->series.divisor = 1;
    for (unsigned i = 0; i < series->decimals; i++)
        tour->series.divisor *= 10;
}

static double scaled(const struct tour *tour, enum statreg_figure figure)
{
    struct srg_value value = srg_value_of(&tour->stat, figure);
    if (value.type == SRG_WHOLE)
        return (double)value.whole / tour->series.divisor;
    return value.real / (tour->series.divisor / (double)srg_stat_scale(&tour->stat));
}

static int show_series(struct tour *tour, const struct srg_series *series, unsigned samples)
{
    samples &= srg_samples_of(series);
    if (!samples)
        return 0;
    if (!read_labels(tour, series))
        return srg_no_memory();
    take_stat(tour, series);
    tour->series.bucket_count = 0;

    if (series->part->figure == STATREG_FIGURE_DETAILS)
        return show_details(tour);
    if (samples == SRG_BUCKETS)
        return show_each_bucket(tour, series->decimals);
    if (samples == SRG_COUNT)
        return show(tour, (double)tour->stat.count);
    if (samples & SRG_BUCKETS)
        tour->series.bucket_count = list_buckets(tour);
    return show(tour, scaled(tour, samples & SRG_SUM ? STATREG_FIGURE_SUM : series->part->figure));
}

/* All its samples, or else one of them as an untyped family. */
static int show_family(struct tour *tour, const struct srg_page_family *family, unsigned samples)
{
    struct srg_output *text = &tour->metric_text;
    bool typed = samples == SRG_ALL_SAMPLES;
    int result = 0;

    text->next = text->start;
    srg_put_bytes(text, family->first->text, family->first->name_length);
    srg_put(text, typed ? "" : srg_sample_suffix(samples));
    srg_put_char(text, '\0');
    size_t help = srg_output_size(text);
    srg_put_help(text, family, "");
    srg_put_char(text, '\0');
    if (text->error)
        return srg_no_memory();

    tour->metric = (struct statreg_metric){
        .name = text->start,
        .help = text->start + help,
        .unit = typed ? family->unit : NULL,
        .type = typed ? family->first->part->type : STATREG_METRIC_UNTYPED,
        .is_steady = family->steady,
        .can_rebin = family->fine,
    };
    tour->series.is_first = true;
    for (const struct srg_series *series = family->first; !result && series < family->end; series++)
        result = show_series(tour, series, samples);
    return result;
}

static int show_untyped(struct tour *tour, const struct srg_page_family *family)
{
    int result = 0;

    for (unsigned sample = SRG_PLAIN; !result && sample <= SRG_COUNT; sample *= 2)
        if (srg_samples_in(family) & sample)
            result = show_family(tour, family, sample);
    return result;
}

static int show_values(struct tour *tour, const struct srg_page_family *family)
{
    struct statreg_series bare = {0};
    int result = 0;

    for (const struct srg_series *series = family->first; !result && series < family->end;
         series++) {
        if (series->bare_counter) {
            bare.value = (double)srg_snapshot_counter(tour->snapshot, series->stat);
        } else {
            take_stat(tour, series);
            bare.value = scaled(tour, series->part->figure);
        }
        result = tour->visit(tour->context, &bare);
    }
    return result;
}

uint64_t statreg_snapshot_series_edition(const statreg_snapshot *snapshot)
{
    const struct srg_page *page = snapshot ? srg_page_of(snapshot) : NULL;
    return page ? page->edition : 0;
}

int statreg_snapshot_each_series(const statreg_snapshot *snapshot, uint64_t known,
                                 statreg_series_visitor *visit, void *context)
{
    if (!snapshot || !visit)
        return srg_fail(-EFAULT, "the snapshot or the visitor is NULL");
    const struct srg_page *page = srg_page_of(snapshot);
    struct tour *tour = page ? malloc(sizeof *tour) : NULL;
    if (!tour)
        return srg_no_memory();
    tour->snapshot = snapshot;
    tour->visit = visit;
    tour->context = context;
    tour->series = (struct statreg_series){.metric = &tour->metric,
                                           .labels = tour->labels,
                                           .buckets = tour->buckets,
                                           .stat = &tour->stat};
    srg_output_start(&tour->metric_text, NULL);
    srg_output_start(&tour->label_text, NULL);

    int result = 0;
    for (size_t i = 0; !result && i < page->family_count; i++) {
        const struct srg_page_family *family = &page->families[i];
        if (family->steady && known == page->edition)
            result = show_values(tour, family);
        else if (family->mixed)
            result = show_untyped(tour, family);
        else
            result = show_family(tour, family, SRG_ALL_SAMPLES);
    }
    srg_output_free(&tour->metric_text);
    srg_output_free(&tour->label_text);
    free(tour);
    return result;
}

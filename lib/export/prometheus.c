/* Prometheus text 0.0.4 and OpenMetrics 1.0. They hold the same samples and differ in metadata. */
#include <math.h>

#include <statreg/handle.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/wide.h"
#include "export/bounds.h"
#include "export/exemplar.h"
#include "export/samples.h"
#include "export/value.h"
#include "export/writers.h"
#include "snapshot/snapshot.h"

static const char *const type_names[] = {
    [STATREG_METRIC_COUNTER] = "counter",
    [STATREG_METRIC_GAUGE] = "gauge",
    [STATREG_METRIC_SUMMARY] = "summary",
    [STATREG_METRIC_HISTOGRAM] = "histogram",
};

struct prometheus_writer {
    struct srg_output *out;
    const statreg_snapshot *snapshot;
    bool open_metrics;
};

char *srg_format_bound(char *to, int64_t bound, unsigned decimals)
{
    char digits[SRG_NUMBER_MAX];
    size_t length = (size_t)(srg_format_int(digits, bound) - digits);
    int exponent = (int)length - 1 - (int)decimals;

    if (bound == 0 || (exponent >= -4 && exponent < 6)) {
        char *end = srg_format_scaled(to, bound, decimals);
        return memchr(to, '.', (size_t)(end - to)) ? end : stpcpy(end, ".0");
    }
    while (length > 1 && digits[length - 1] == '0')
        length--;
    *to++ = digits[0];
    if (length > 1)
        to = mempcpy(stpcpy(to, "."), digits + 1, length - 1);
    return srg_format_padded(stpcpy(to, exponent < 0 ? "e-" : "e+"), (uint64_t)abs(exponent), 2);
}

static void put_sample_name(struct srg_output *out, const struct srg_series *series,
                            unsigned sample)
{
    srg_put_bytes(out, series->text, series->name_length);
    srg_put(out, srg_sample_suffix(sample));
}

static void start_sample(struct srg_output *out, const struct srg_series *series, unsigned sample)
{
    put_sample_name(out, series, sample);
    srg_put_bytes(out, series->text + series->name_length, series->length - series->name_length);
}

/* Leaves the braces open for one more label. */
static void start_labelled(struct srg_output *out, const struct srg_series *series, unsigned sample)
{
    size_t labels = series->length - series->name_length;

    put_sample_name(out, series, sample);
    srg_put_bytes(out, series->text + series->name_length, labels ? labels - 1 : 0);
    srg_put_char(out, labels ? ',' : '{');
}

static inline void end_with_integer(struct srg_output *out, __int128_t value, unsigned decimals)
{
    char *to = srg_output_reserve(out, SRG_NUMBER_MAX + 2);
    int64_t narrow;

    *to++ = ' ';
    to = decimals == 0 && srg_narrow(value, &narrow) ? srg_format_int(to, narrow)
                                                     : srg_format_scaled(to, value, decimals);
    *to++ = '\n';
    out->next = to;
}

static void put_integer(struct srg_output *out, const struct srg_series *series, __int128_t value)
{
    srg_put_bytes(out, series->text, series->length);
    end_with_integer(out, value, series->decimals);
}

/* The value is in the stat's unit, and not in its steps. */
static void put_real(struct srg_output *out, const struct srg_series *series,
                     const struct statreg_stat *stat, double value)
{
    double scale = 1;
    for (unsigned i = 0; i < series->decimals - statreg_stat_decimals(stat); i++)
        scale *= 10;
    srg_put_bytes(out, series->text, series->length);
    srg_put_char(out, ' ');
    srg_put_double(out, value / scale);
    srg_put_char(out, '\n');
}

static void put_prometheus_details(struct srg_output *out, const struct srg_series *series,
                                   const struct statreg_stat *stat)
{
    put_integer(out, series, srg_without_detail(stat));
    for (size_t i = 0; i < stat->options->detail_count; i++) {
        start_labelled(out, series, SRG_PLAIN);
        srg_put(out, "detail=\"");
        srg_put_escaped(out, stat->options->details[i], SRG_LABEL_SPECIAL);
        srg_put(out, "\"}");
        end_with_integer(out, (int64_t)statreg_stat_bin(stat, i), series->decimals);
    }
}

static void put_prometheus_buckets(struct srg_output *out, const struct srg_series *series,
                                   const struct statreg_stat *stat, bool with_exemplars)
{
    int64_t above = -1;

    for (struct srg_bound_walk walk = {0}; srg_next_bound(&walk, stat); above = walk.bound) {
        start_labelled(out, series, SRG_BUCKETS);
        srg_put(out, "le=\"");
        out->next =
            srg_format_bound(srg_output_reserve(out, SRG_NUMBER_MAX), walk.bound, series->decimals);
        srg_put(out, "\"}");
        end_with_integer(out, walk.count, 0);
        if (with_exemplars)
            srg_put_exemplar(out, stat, above, walk.bound, series->decimals);
    }
    start_labelled(out, series, SRG_BUCKETS);
    srg_put(out, "le=\"+Inf\"}");
    end_with_integer(out, stat->count, 0);
    if (with_exemplars)
        srg_put_exemplar(out, stat, above, INT64_MAX, series->decimals);
}

static void put_distribution(const struct prometheus_writer *writer,
                             const struct srg_series *series, const struct statreg_stat *stat,
                             unsigned samples)
{
    struct srg_output *out = writer->out;

    /* Buckets alone are a family without a type, which may have no exemplars. */
    if (samples & SRG_BUCKETS)
        put_prometheus_buckets(out, series, stat,
                               stat->exemplar_count && writer->open_metrics &&
                                   samples != SRG_BUCKETS);
    if (samples & SRG_SUM) {
        start_sample(out, series, SRG_SUM);
        end_with_integer(out, srg_from_int128(stat->sum), series->decimals);
    }
    if (samples & SRG_COUNT) {
        start_sample(out, series, SRG_COUNT);
        end_with_integer(out, stat->count, 0);
    }
}

static void put_prometheus_series(const struct prometheus_writer *writer,
                                  const struct srg_series *series, unsigned samples)
{
    struct srg_output *out = writer->out;
    struct statreg_stat stat;

    samples &= srg_samples_of(series);
    if (!samples || statreg_snapshot_at(writer->snapshot, series->stat, &stat) != 0)
        return;
    if (series->part->figure == STATREG_FIGURE_DETAILS) {
        put_prometheus_details(out, series, &stat);
    } else if (samples != SRG_PLAIN) {
        put_distribution(writer, series, &stat, samples);
    } else {
        struct srg_value value = srg_value_of(&stat, series->part->figure);
        if (value.type == SRG_WHOLE)
            put_integer(out, series, value.whole);
        else
            put_real(out, series, &stat, value.real);
    }
}

static void put_samples(const struct prometheus_writer *writer,
                        const struct srg_page_family *family, unsigned samples)
{
    struct srg_output *out = writer->out;

    for (const struct srg_series *series = family->first; series < family->end; series++) {
        if (series->bare_counter) {
            srg_put_bytes(out, series->text, series->length);
            end_with_integer(out, srg_snapshot_counter(writer->snapshot, series->stat), 0);
        } else {
            put_prometheus_series(writer, series, samples);
        }
    }
}

/* Whether a counter or a sum is below zero, which OpenMetrics forbids. */
static bool is_negative(const statreg_snapshot *snapshot, const struct srg_series *series)
{
    struct statreg_stat stat;

    if (series->bare_counter)
        return srg_snapshot_counter(snapshot, series->stat) < 0;
    if (series->part->type == STATREG_METRIC_GAUGE || srg_is_tally(series->part) ||
        statreg_snapshot_at(snapshot, series->stat, &stat) != 0)
        return false;
    if (series->part->figure != STATREG_FIGURE_DETAILS)
        return stat.value < 0 || stat.sum.high < 0;
    for (size_t i = 0; i < stat.bin_count; i++)
        if ((int64_t)stat.bins[i] < 0)
            return true;
    return srg_without_detail(&stat) < 0;
}

static bool can_have_type(const struct prometheus_writer *writer,
                          const struct srg_page_family *family)
{
    if (!writer->open_metrics)
        return !family->mixed;
    for (const struct srg_series *series = family->first; series < family->end; series++)
        if (is_negative(writer->snapshot, series))
            return false;
    return !family->mixed && !family->shadowed;
}

static inline void start_comment(struct srg_output *out, const char *opening, const char *name,
                                 size_t length, const char *suffix)
{
    srg_put(out, opening);
    srg_put_bytes(out, name, length);
    if (*suffix)
        srg_put(out, suffix);
    srg_put_char(out, ' ');
}

/* The family is called by the first `length` bytes of its name, and then `suffix`. */
static void put_family_header(const struct prometheus_writer *writer,
                              const struct srg_page_family *family, size_t length,
                              const char *suffix, const char *type)
{
    const char *special = writer->open_metrics ? SRG_LABEL_SPECIAL : "\\\n";
    const char *name = family->first->text;
    struct srg_output *out = writer->out;

    start_comment(out, "# HELP ", name, length, suffix);
    srg_put_help(out, family, special);
    start_comment(out, "\n# TYPE ", name, length, suffix);
    srg_put(out, type);
    srg_put_char(out, '\n');
}

static void put_typed(const struct prometheus_writer *writer, const struct srg_page_family *family)
{
    enum statreg_metric_type type = family->first->part->type;
    size_t length = family->first->name_length;

    if (writer->open_metrics && type == STATREG_METRIC_COUNTER)
        length -= strlen("_total");
    put_family_header(writer, family, length, "", type_names[type]);
    if (writer->open_metrics && family->unit) {
        start_comment(writer->out, "# UNIT ", family->first->text, length, "");
        srg_put(writer->out, family->unit);
        srg_put_char(writer->out, '\n');
    }
    put_samples(writer, family, SRG_ALL_SAMPLES);
}

/* Each sample name becomes a family of its own, so the series stay what they would have been. */
static void put_untyped(const struct prometheus_writer *writer,
                        const struct srg_page_family *family)
{
    unsigned present = srg_samples_in(family);

    for (unsigned sample = SRG_PLAIN; sample <= SRG_COUNT; sample *= 2) {
        if (!(present & sample))
            continue;
        put_family_header(writer, family, family->first->name_length, srg_sample_suffix(sample),
                          writer->open_metrics ? "unknown" : "untyped");
        put_samples(writer, family, sample);
    }
}

int srg_write_prometheus(struct srg_output *out, const statreg_snapshot *snapshot,
                         bool open_metrics)
{
    const struct prometheus_writer writer = {out, snapshot, open_metrics};
    const struct srg_page *page = srg_page_of(snapshot);

    if (!page)
        return srg_no_memory();
    for (size_t i = 0; i < page->family_count && !out->error; i++) {
        if (can_have_type(&writer, &page->families[i]))
            put_typed(&writer, &page->families[i]);
        else
            put_untyped(&writer, &page->families[i]);
    }
    if (open_metrics)
        srg_put(out, "# EOF\n");
    return 0;
}

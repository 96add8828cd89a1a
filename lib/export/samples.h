/* The samples that a series has, for the text formats and the visitor alike. */
#ifndef SRG_EXPORT_SAMPLES_H
#define SRG_EXPORT_SAMPLES_H

#include "export/page.h"

/* As a set. */
enum {
    SRG_PLAIN = 1,
    SRG_BUCKETS = 2,
    SRG_SUM = 4,
    SRG_COUNT = 8,
    SRG_ALL_SAMPLES = SRG_PLAIN | SRG_BUCKETS | SRG_SUM | SRG_COUNT,
};

static inline unsigned srg_samples_of(const struct srg_series *series)
{
    enum statreg_metric_type type = series->part->type;
    return type == STATREG_METRIC_HISTOGRAM ? SRG_BUCKETS | SRG_SUM | SRG_COUNT
           : type == STATREG_METRIC_SUMMARY ? SRG_SUM | SRG_COUNT
                                            : SRG_PLAIN;
}

static inline unsigned srg_samples_in(const struct srg_page_family *family)
{
    unsigned samples = 0;
    for (const struct srg_series *series = family->first; series < family->end; series++)
        samples |= srg_samples_of(series);
    return samples;
}

/* What one sample adds to its family's name. */
static inline const char *srg_sample_suffix(unsigned sample)
{
    static const char *const suffixes[] = {
        [SRG_PLAIN] = "", [SRG_BUCKETS] = "_bucket", [SRG_SUM] = "_sum", [SRG_COUNT] = "_count"};
    return suffixes[sample];
}

/* The events of a detailed stat whose index has no name. */
static inline int64_t srg_without_detail(const struct statreg_stat *stat)
{
    uint64_t rest = (uint64_t)stat->value;
    for (size_t i = 0; i < stat->options->detail_count; i++)
        rest -= statreg_stat_bin(stat, i);
    return (int64_t)rest;
}

/* Escapes the bytes in `special`. */
static inline void srg_put_help(struct srg_output *out, const struct srg_page_family *family,
                                const char *special)
{
    srg_put_escaped(out, family->help, special);
    if (*family->note)
        srg_put(out, family->note);
    if (family->odd_unit) {
        srg_put(out, " [");
        srg_put_escaped(out, family->odd_unit, special);
        srg_put_char(out, ']');
    }
}

/* The canonical form of OpenMetrics: 0.001, 1.0, 1e+06, 1.024e-06. Returns the end. */
char *srg_format_bound(char *to, int64_t bound, unsigned decimals);

#endif

/*
 * StatsD and DogStatsD lines. Neither has escaping, so a byte that a name may not hold is spelled
 * as two underscores and two hex digits. Users' text yields no other pair of underscores, which
 * leaves that pair to mark labels and figures: distinct keys get distinct names.
 */
#include <math.h>

#include "export/writers.h"

struct series {
    struct srg_output *out;
    const struct statreg_stat *stat;
    bool tagged;        /* DogStatsD */
    const char *detail; /* or NULL */
};

static bool is_alphanumeric(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
           (byte >= '0' && byte <= '9');
}

/* Each byte in `kept` is written as the byte at the same index in `written`. */
static void put_escaped(struct srg_output *out, const char *text, const char *kept,
                        const char *written)
{
    static const char hex[] = "0123456789ABCDEF";
    for (const char *at = text, *match; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        if (is_alphanumeric(*at) || (*at == '_' && at[1] != '_'))
            srg_put_char(out, *at);
        else if ((match = strchr(kept, *at)))
            srg_put_char(out, written[match - kept]);
        else
            srg_put_bytes(out, (char[]){'_', '_', hex[byte >> 4], hex[byte & 15]}, 4);
    }
}

static void put_word(struct srg_output *out, const char *text)
{
    put_escaped(out, text, "", "");
}

static void start_line(const struct series *series, const char *figure)
{
    struct srg_output *out = series->out;
    const struct statreg_options *options = series->stat->options;
    put_escaped(out, series->stat->name, "/", ".");
    for (size_t i = 0; !series->tagged && i < options->label_count; i++) {
        srg_put_char(out, '.');
        put_word(out, options->labels[i].name);
        srg_put(out, "__.");
        put_word(out, options->labels[i].value);
    }
    srg_put(out, figure);
    if (series->detail && !series->tagged) {
        srg_put_char(out, '.');
        put_word(out, series->detail);
    }
    srg_put_char(out, ':');
}

static void put_tag(struct srg_output *out, bool first, const char *name, const char *value)
{
    srg_put(out, first ? "|#" : ",");
    put_word(out, name);
    srg_put_char(out, ':');
    put_escaped(out, value, "-./", "-./");
}

static void end_line(const struct series *series, const char *type)
{
    const struct statreg_options *options = series->stat->options;
    srg_put(series->out, type);
    for (size_t i = 0; series->tagged && i < options->label_count; i++)
        put_tag(series->out, i == 0, options->labels[i].name, options->labels[i].value);
    if (series->tagged && series->detail)
        put_tag(series->out, options->label_count == 0, "detail", series->detail);
    srg_put_char(series->out, '\n');
}

static void put_count(const struct series *series, const char *figure, int64_t value)
{
    start_line(series, figure);
    srg_put_int(series->out, value);
    end_line(series, "|c");
}

static void put_unsigned_count(const struct series *series, const char *figure, uint64_t value)
{
    start_line(series, figure);
    srg_put_uint(series->out, value);
    end_line(series, "|c");
}

/* StatsD takes a value with a sign as a change, so a negative gauge is first set to 0. */
static void start_gauge(const struct series *series, const char *figure, bool negative)
{
    if (negative && !series->tagged) {
        start_line(series, figure);
        end_line(series, "0|g");
    }
    start_line(series, figure);
}

static void put_gauge(const struct series *series, const char *figure, int64_t value)
{
    start_gauge(series, figure, value < 0);
    srg_put_int(series->out, value);
    end_line(series, "|g");
}

static void put_real_gauge(const struct series *series, const char *figure, double value)
{
    if (!isfinite(value))
        return;
    start_gauge(series, figure, value < 0);
    srg_put_double(series->out, value == 0 ? 0 : value); /* -0 would be a change */
    end_line(series, "|g");
}

static void put_sum_and_count(const struct series *series)
{
    struct srg_output *out = series->out;
    start_line(series, "__sum");
    out->next = srg_format_int128(srg_output_reserve(out, SRG_NUMBER_MAX), series->stat->sum);
    end_line(series, "|c");
    put_unsigned_count(series, "__count", series->stat->count);
}

static void put_range(const struct series *series)
{
    const struct statreg_stat *stat = series->stat;
    if (stat->count && stat->kind == STATREG_REAL_GAUGE) {
        put_real_gauge(series, "__min", stat->real_min);
        put_real_gauge(series, "__max", stat->real_max);
    } else if (stat->count) {
        put_gauge(series, "__min", stat->min);
        put_gauge(series, "__max", stat->max);
    }
}

static void put_gauge_updates(const struct series *series)
{
    if (series->stat->options->range)
        put_unsigned_count(series, "__count", series->stat->count);
    put_range(series);
}

static void put_details(struct series series)
{
    for (size_t i = 0; i < series.stat->options->detail_count; i++) {
        series.detail = series.stat->options->details[i];
        put_count(&series, "__detail", (int64_t)statreg_stat_bin(series.stat, i));
    }
}

static void put_stat(const struct series *series)
{
    const struct statreg_stat *stat = series->stat;
    switch (stat->kind) {
    case STATREG_COUNTER:
        put_count(series, "", stat->value);
        break;
    case STATREG_GAUGE:
        put_gauge(series, "", stat->value);
        put_gauge_updates(series);
        break;
    case STATREG_REAL_GAUGE:
        put_real_gauge(series, "", stat->real);
        put_gauge_updates(series);
        break;
    case STATREG_AVG:
        put_sum_and_count(series);
        break;
    case STATREG_TIMER:
        put_sum_and_count(series);
        put_range(series);
        break;
    case STATREG_REGION:
        put_sum_and_count(series);
        put_range(series);
        put_unsigned_count(series, "__warmups", stat->warmups);
        put_unsigned_count(series, "__work", stat->work);
        break;
    case STATREG_STDDEV:
        put_sum_and_count(series);
        put_range(series);
        put_real_gauge(series, "__stddev", statreg_stat_stddev(stat));
        break;
    case STATREG_DETAILED:
        put_count(series, "", stat->value);
        put_details(*series);
        break;
    case STATREG_HISTOGRAM:
        put_sum_and_count(series);
        put_range(series);
        put_real_gauge(series, "__p50", statreg_stat_quantile(stat, 0.5));
        put_real_gauge(series, "__p90", statreg_stat_quantile(stat, 0.9));
        put_real_gauge(series, "__p99", statreg_stat_quantile(stat, 0.99));
        break;
    }
}

void srg_write_statsd(struct srg_output *out, const statreg_snapshot *snapshot, bool tagged)
{
    struct statreg_stat stat;
    for (size_t i = 0, count = statreg_snapshot_count(snapshot); i < count && !out->error; i++) {
        statreg_snapshot_at(snapshot, i, &stat);
        put_stat(&(struct series){out, &stat, tagged, NULL});
    }
}

/* The JSON snapshot, as docs/formats.md specifies it. */
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "export/text.h"
#include "export/tree.h"
#include "export/writers.h"

/* Beyond this a double skips integers, so a member gains a sibling with its digits as a string. */
#define EXACT_LIMIT ((int64_t)1 << 53)

static bool survives_double(int64_t value)
{
    return value >= -EXACT_LIMIT && value <= EXACT_LIMIT;
}

/* Starts any member but an object's first. */
static inline void put_name(struct srg_output *out, const char *name)
{
    srg_put(out, ",\"");
    srg_put(out, name);
    srg_put(out, "\":");
}

static void put_exact(struct srg_output *out, const char *name, const char *text, const char *end)
{
    srg_put(out, ",\"");
    srg_put(out, name);
    srg_put(out, "_exact\":\"");
    srg_put_bytes(out, text, (size_t)(end - text));
    srg_put_char(out, '"');
}

static inline void put_int(struct srg_output *out, const char *name, int64_t value)
{
    put_name(out, name);
    srg_put_int(out, value);
    if (!survives_double(value)) {
        char digits[SRG_NUMBER_MAX];
        put_exact(out, name, digits, srg_format_int(digits, value));
    }
}

/* Some parsers refuse an integer beyond int64, but none refuses the same digits as a float. */
static void put_beyond_int64(struct srg_output *out, const char *name, const char *digits,
                             const char *end)
{
    put_name(out, name);
    srg_put_bytes(out, digits, (size_t)(end - digits));
    srg_put(out, ".0");
    put_exact(out, name, digits, end);
}

static void put_uint192(struct srg_output *out, const char *name, const uint64_t words[3])
{
    char digits[SRG_NUMBER_MAX];

    if (words[0] <= INT64_MAX && !words[1] && !words[2])
        put_int(out, name, (int64_t)words[0]);
    else
        put_beyond_int64(out, name, digits, srg_format_uint192(digits, words));
}

static void put_uint(struct srg_output *out, const char *name, uint64_t value)
{
    put_uint192(out, name, (uint64_t[3]){value});
}

static void put_int128(struct srg_output *out, const char *name, struct statreg_int128 value)
{
    char digits[SRG_NUMBER_MAX];

    if (value.high == ((int64_t)value.low < 0 ? -1 : 0))
        put_int(out, name, (int64_t)value.low);
    else
        put_beyond_int64(out, name, digits, srg_format_int128(digits, value));
}

static void put_derived(struct srg_output *out, const char *name, double value)
{
    put_name(out, name);
    if (!isfinite(value))
        srg_put(out, "null");
    else if (value == 0 && signbit(value))
        srg_put(out, "-0.0"); /* "-0" would be read as an integer, and lose its sign */
    else
        srg_put_double(out, value);
}

/* A real gauge's NaN or infinity is a value, not a missing figure. */
static void put_real(struct srg_output *out, const char *name, double value)
{
    char word[SRG_NUMBER_MAX];

    put_derived(out, name, value);
    if (!isfinite(value))
        put_exact(out, name, word, srg_format_double(word, value));
}

static inline void put_optional(struct srg_output *out, const char *name, const char *text)
{
    if (text) {
        put_name(out, name);
        srg_put_json_string(out, text);
    }
}

static void put_labels(struct srg_output *out, const struct statreg_options *options)
{
    put_name(out, "labels");
    for (size_t i = 0; i < options->label_count; i++) {
        srg_put_char(out, i ? ',' : '{');
        srg_put_json_string(out, options->labels[i].name);
        srg_put_char(out, ':');
        srg_put_json_string(out, options->labels[i].value);
    }
    srg_put_char(out, '}');
}

static void put_bounds(struct srg_output *out, const struct statreg_options *options,
                       const char *name, const char *quote)
{
    put_name(out, name);
    for (size_t i = 0; i < options->bound_count; i++) {
        srg_put_char(out, i ? ',' : '[');
        srg_put(out, quote);
        srg_put_int(out, options->bounds[i]);
        srg_put(out, quote);
    }
    srg_put_char(out, ']');
}

static void put_options(struct srg_output *out, const struct statreg_stat *stat)
{
    const struct statreg_options *options = stat->options;

    if (options->label_count > 0) {
        put_optional(out, "name", stat->name);
        put_labels(out, options);
    }
    put_optional(out, "help", options->help);
    put_optional(out, "unit", options->unit);
    put_optional(out, "group", options->group);
    put_optional(out, "field", options->field);
    if (options->range)
        srg_put(out, ",\"range\":true");
    if (options->bound_count > 0) {
        put_bounds(out, options, "bounds", "");
        /* Bounds ascend from 0 or more, so the last is the largest. */
        if (!survives_double(options->bounds[options->bound_count - 1]))
            put_bounds(out, options, "bounds_exact", "\"");
    }
}

static void put_samples(struct srg_output *out, const struct statreg_stat *stat)
{
    put_uint(out, "count", stat->count);
    put_int128(out, "sum", stat->sum);
    put_derived(out, "mean", statreg_stat_mean(stat));
}

static void put_extremes(struct srg_output *out, const struct statreg_stat *stat)
{
    if (stat->count == 0) {
        srg_put(out, ",\"min\":null,\"max\":null");
    } else if (stat->kind == STATREG_REAL_GAUGE) {
        put_real(out, "min", stat->real_min);
        put_real(out, "max", stat->real_max);
    } else {
        put_int(out, "min", stat->min);
        put_int(out, "max", stat->max);
    }
}

static void put_range(struct srg_output *out, const struct statreg_stat *stat)
{
    if (stat->options->range) {
        put_uint(out, "count", stat->count);
        put_extremes(out, stat);
    }
}

static void put_details(struct srg_output *out, const struct statreg_stat *stat)
{
    srg_put(out, ",\"details\":[");
    for (size_t i = 0; i < stat->options->detail_count; i++) {
        srg_put(out, i ? ",{\"name\":" : "{\"name\":");
        srg_put_json_string(out, stat->options->details[i]);
        put_int(out, "value", (int64_t)statreg_stat_bin(stat, i));
        srg_put_char(out, '}');
    }
    srg_put_char(out, ']');
}

static void put_buckets(struct srg_output *out, const struct statreg_stat *stat)
{
    const char *opening = "{\"index\":";

    srg_put(out, ",\"buckets\":[");
    for (size_t i = 0; i < stat->bin_count; i++) {
        if (stat->bins[i] == 0)
            continue;
        srg_put(out, opening);
        srg_put_uint(out, stat->first_bin + i);
        put_int(out, "le", statreg_stat_bucket_bound(stat, stat->first_bin + i));
        put_uint(out, "count", stat->bins[i]);
        srg_put_char(out, '}');
        opening = ",{\"index\":";
    }
    srg_put_char(out, ']');
}

static void put_figures(struct srg_output *out, const struct statreg_stat *stat)
{
    switch (stat->kind) {
    case STATREG_COUNTER:
        put_int(out, "value", stat->value);
        break;
    case STATREG_GAUGE:
        put_int(out, "value", stat->value);
        put_range(out, stat);
        break;
    case STATREG_REAL_GAUGE:
        put_real(out, "value", stat->real);
        put_range(out, stat);
        break;
    case STATREG_AVG:
        put_samples(out, stat);
        break;
    case STATREG_STDDEV:
        put_samples(out, stat);
        put_extremes(out, stat);
        put_derived(out, "stddev", statreg_stat_stddev(stat));
        put_uint192(out, "squares", stat->squares);
        put_int(out, "offset", stat->offset);
        break;
    case STATREG_DETAILED:
        put_int(out, "value", stat->value);
        put_details(out, stat);
        break;
    case STATREG_HISTOGRAM:
        put_samples(out, stat);
        put_extremes(out, stat);
        put_derived(out, "p50", statreg_stat_quantile(stat, 0.5));
        put_derived(out, "p90", statreg_stat_quantile(stat, 0.9));
        put_derived(out, "p99", statreg_stat_quantile(stat, 0.99));
        put_derived(out, "p999", statreg_stat_quantile(stat, 0.999));
        put_buckets(out, stat);
        break;
    case STATREG_TIMER:
        put_samples(out, stat);
        put_extremes(out, stat);
        put_name(out, "parallel");
        srg_put(out, stat->parallel ? "true" : "false");
        break;
    case STATREG_REGION:
        put_samples(out, stat);
        put_extremes(out, stat);
        put_uint(out, "warmups", stat->warmups);
        put_uint(out, "work", stat->work);
        put_derived(out, "rate", statreg_stat_rate(stat));
        break;
    }
}

int srg_write_json(struct srg_output *out, const statreg_snapshot *snapshot)
{
    const struct statreg_snapshot_info *info = statreg_snapshot_get_info(snapshot);
    size_t count = statreg_snapshot_count(snapshot);
    struct statreg_stat stat;
    struct srg_selves selves;

    if (!srg_selves_find(&selves, snapshot))
        return srg_no_memory();
    srg_put(out, "{\"format\":\"statreg\",\"version\":1");
    put_int(out, "time_ns", info->time_ns);
    put_uint(out, "interval_ns", info->interval_ns);
    put_name(out, "reset");
    srg_put(out, info->reset ? "true" : "false");
    if (info->ranks)
        put_uint(out, "ranks", info->ranks);
    srg_put(out, ",\"stats\":[");
    for (size_t i = 0; i < count && statreg_snapshot_at(snapshot, i, &stat) == 0; i++) {
        if (i > 0)
            srg_put_char(out, ',');
        srg_put(out, "{\"key\":");
        srg_put_json_string(out, stat.key);
        put_optional(out, "kind", statreg_kind_name(stat.kind));
        put_figures(out, &stat);
        if (stat.kind == STATREG_TIMER)
            put_int128(out, "self", srg_self_of(&selves, i));
        put_options(out, &stat);
        srg_put_char(out, '}');
    }
    srg_put(out, "]}\n");
    free(selves.times);
    return 0;
}

/* The JSON snapshot, as docs/formats.md specifies it. */
#include <statreg/exemplar.h>
#include <stdlib.h>

#include "base/error.h"
#include "export/text.h"
#include "export/tree.h"
#include "export/value.h"
#include "export/writers.h"

/* Beyond this a double skips integers, so a member gains a sibling with its digits as a string. */
#define EXACT_LIMIT ((int64_t)1 << 53)

/* With a point among them, it keeps any 15 digits. */
#define EXACT_STEPS INT64_C(999999999999999)

static bool survives_double(__int128_t value, unsigned decimals)
{
    int64_t limit = decimals ? EXACT_STEPS : EXACT_LIMIT;
    return value >= -limit && value <= limit;
}

/* Starts any member but an object's first. */
static inline void put_json_name(struct srg_output *out, const char *name)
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

/* Some parsers refuse an integer beyond int64, but none refuses the same digits as a float. */
static void put_large(struct srg_output *out, const char *name, const char *digits, const char *end,
                      bool is_int64)
{
    put_json_name(out, name);
    srg_put_bytes(out, digits, (size_t)(end - digits));
    srg_put(out, is_int64 || memchr(digits, '.', (size_t)(end - digits)) ? "" : ".0");
    put_exact(out, name, digits, end);
}

static inline void put_int(struct srg_output *out, const char *name, __int128_t value)
{
    char digits[SRG_NUMBER_MAX];

    if (survives_double(value, 0)) {
        put_json_name(out, name);
        srg_put_int(out, (int64_t)value);
    } else {
        put_large(out, name, digits, srg_format_int128(digits, value), value == (int64_t)value);
    }
}

static void put_steps(struct srg_output *out, const char *name, __int128_t steps, unsigned decimals)
{
    char digits[SRG_NUMBER_MAX];

    if (decimals == 0) {
        put_int(out, name, steps);
    } else if (survives_double(steps, decimals)) {
        put_json_name(out, name);
        out->next = srg_format_scaled(srg_output_reserve(out, SRG_NUMBER_MAX), steps, decimals);
    } else {
        put_large(out, name, digits, srg_format_scaled(digits, steps, decimals), false);
    }
}

static void put_uint192(struct srg_output *out, const char *name, const uint64_t words[3],
                        unsigned decimals)
{
    char digits[SRG_NUMBER_MAX];

    if (words[1] || words[2])
        put_large(out, name, digits,
                  srg_insert_point(digits, srg_format_uint192(digits, words), decimals), false);
    else
        put_steps(out, name, words[0], decimals);
}

static void put_value(struct srg_output *out, const char *name, struct srg_value value)
{
    char word[SRG_NUMBER_MAX];

    if (value.type == SRG_WHOLE) {
        put_steps(out, name, value.whole, value.decimals);
        return;
    }
    put_json_name(out, name);
    if (!isfinite(value.real))
        srg_put(out, "null");
    else if (value.real == 0 && signbit(value.real))
        srg_put(out, "-0.0"); /* "-0" would be read as an integer, and lose its sign */
    else
        srg_put_double(out, value.real);
    if (value.type == SRG_REAL && !isfinite(value.real))
        put_exact(out, name, word, srg_format_double(word, value.real));
}

static inline void put_optional(struct srg_output *out, const char *name, const char *text)
{
    if (text) {
        put_json_name(out, name);
        srg_put_json_string(out, text);
    }
}

static void put_labels(struct srg_output *out, const struct statreg_options *options)
{
    put_json_name(out, "labels");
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
    put_json_name(out, name);
    for (size_t i = 0; i < options->bound_count; i++) {
        srg_put_char(out, i ? ',' : '[');
        srg_put(out, quote);
        srg_put_value(out, (struct srg_value){SRG_WHOLE, (unsigned)options->decimals,
                                              .whole = options->bounds[i]});
        srg_put(out, quote);
    }
    srg_put_char(out, ']');
}

static void put_json_options(struct srg_output *out, const struct statreg_stat *stat)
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
    put_optional(out, "ratio", options->ratio);
    if (options->range)
        srg_put(out, ",\"range\":true");
    if (options->decimals)
        put_int(out, "decimals", options->decimals);
    if (options->bound_count > 0) {
        put_bounds(out, options, "bounds", "");
        /* Bounds ascend from 0 or more, so the last is the largest. */
        if (!survives_double(options->bounds[options->bound_count - 1],
                             (unsigned)options->decimals))
            put_bounds(out, options, "bounds_exact", "\"");
    }
}

static void put_json_details(struct srg_output *out, const struct statreg_stat *stat)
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

static void put_json_buckets(struct srg_output *out, const struct statreg_stat *stat)
{
    const char *opening = "{\"index\":";

    srg_put(out, ",\"buckets\":[");
    for (size_t i = 0; i < stat->bin_count; i++) {
        if (stat->bins[i] == 0)
            continue;
        srg_put(out, opening);
        srg_put_uint(out, stat->first_bin + i);
        put_steps(out, "le", statreg_stat_bucket_bound(stat, stat->first_bin + i),
                  statreg_stat_decimals(stat));
        put_int(out, "count", stat->bins[i]);
        srg_put_char(out, '}');
        opening = ",{\"index\":";
    }
    srg_put_char(out, ']');
}

static void put_exemplars(struct srg_output *out, const struct statreg_stat *stat)
{
    put_json_name(out, "exemplars");
    for (size_t i = 0; i < stat->exemplar_count; i++) {
        const struct statreg_exemplar *exemplar = &stat->exemplars[i];
        srg_put(out, i ? ",{\"trace_id\":" : "[{\"trace_id\":");
        srg_put_json_string(out, exemplar->trace_id);
        put_optional(out, "span_id", *exemplar->span_id ? exemplar->span_id : NULL);
        put_steps(out, "value", exemplar->value, statreg_stat_decimals(stat));
        put_int(out, "time_ns", exemplar->time_ns);
        srg_put_char(out, '}');
    }
    srg_put_char(out, ']');
}

static void put_json_figure(struct srg_output *out, const struct statreg_stat *stat,
                            enum statreg_figure figure)
{
    const char *name = statreg_figure_get_info(figure)->name;

    switch (figure) {
    case STATREG_FIGURE_SQUARES:
        put_uint192(out, name, stat->squares, 2 * statreg_stat_decimals(stat));
        break;
    case STATREG_FIGURE_DETAILS:
        put_json_details(out, stat);
        break;
    case STATREG_FIGURE_BUCKETS:
        put_json_buckets(out, stat);
        break;
    case STATREG_FIGURE_PARALLEL:
        put_json_name(out, name);
        srg_put(out, stat->parallel ? "true" : "false");
        break;
    default:
        put_value(out, name, srg_value_of(stat, figure));
    }
    if (figure == STATREG_FIGURE_MIN && stat->count && stat->unknown.min)
        put_value(out, "min_bound", srg_level(stat, stat->min, stat->real_min));
    if (figure == STATREG_FIGURE_MAX && stat->count && stat->unknown.max)
        put_value(out, "max_bound", srg_level(stat, stat->max, stat->real_max));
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
    put_int(out, "interval_ns", info->interval_ns);
    put_json_name(out, "reset");
    srg_put(out, info->reset ? "true" : "false");
    if (info->ranks)
        put_int(out, "ranks", info->ranks);
    srg_put(out, ",\"stats\":[");
    for (size_t i = 0; i < count && statreg_snapshot_at(snapshot, i, &stat) == 0; i++) {
        if (i > 0)
            srg_put_char(out, ',');
        srg_put(out, "{\"key\":");
        srg_put_json_string(out, stat.key);
        put_optional(out, "kind", statreg_kind_name(stat.kind));
        for (uint64_t figures = statreg_stat_figures(&stat); figures;)
            put_json_figure(out, &stat, srg_take_figure(&figures));
        if (stat.kind == STATREG_TIMER)
            put_int(out, "self", srg_self_of(&selves, i));
        if (stat.exemplar_count)
            put_exemplars(out, &stat);
        put_json_options(out, &stat);
        srg_put_char(out, '}');
    }
    srg_put(out, "]}\n");
    free(selves.times);
    return 0;
}

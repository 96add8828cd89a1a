#include "export/series.h"

#include <sys/param.h>

#include "export/text.h"
#include "snapshot/key.h"
#include "snapshot/kinds.h"

#define TIMER_FAMILY "statreg_timer"
#define RENAMED "exported_"

#define SUM_AND_COUNT (SRG_FIGURE(SUM) | SRG_FIGURE(COUNT))

/* A stat has a part if it has all the figures that the part takes, and no earlier part took one. */
static const struct {
    uint64_t takes;
    struct srg_part part;
} series_parts[] = {
    {SRG_FIGURE(VALUE) | SRG_FIGURE(DETAILS),
     {STATREG_METRIC_COUNTER, STATREG_FIGURE_DETAILS, "", ""}},
    {SRG_FIGURE(VALUE), {STATREG_METRIC_COUNTER, STATREG_FIGURE_VALUE, "", ""}},
    {SUM_AND_COUNT | SRG_FIGURE(BUCKETS),
     {STATREG_METRIC_HISTOGRAM, STATREG_FIGURE_BUCKETS, "", ""}},
    {SUM_AND_COUNT, {STATREG_METRIC_SUMMARY, STATREG_FIGURE_SUM, "", ""}},
    {SRG_FIGURE(MIN), {STATREG_METRIC_GAUGE, STATREG_FIGURE_MIN, "_min", " (minimum)"}},
    {SRG_FIGURE(MAX), {STATREG_METRIC_GAUGE, STATREG_FIGURE_MAX, "_max", " (maximum)"}},
    {SRG_FIGURE(STDDEV),
     {STATREG_METRIC_GAUGE, STATREG_FIGURE_STDDEV, "_stddev", " (standard deviation)"}},
    {SRG_FIGURE(COUNT), {STATREG_METRIC_COUNTER, STATREG_FIGURE_COUNT, "_updates", " (updates)"}},
    {SRG_FIGURE(WARMUPS),
     {STATREG_METRIC_COUNTER, STATREG_FIGURE_WARMUPS, "_warmups", " (warm-ups)"}},
    {SRG_FIGURE(WORK), {STATREG_METRIC_COUNTER, STATREG_FIGURE_WORK, "_work", " (work)"}},
};

const struct srg_part *srg_take_part(enum statreg_kind kind, uint64_t *figures)
{
    static const struct srg_part level = {STATREG_METRIC_GAUGE, STATREG_FIGURE_VALUE, "", ""};

    for (size_t i = 0; *figures && i < sizeof series_parts / sizeof *series_parts; i++) {
        if ((*figures & series_parts[i].takes) != series_parts[i].takes)
            continue;
        *figures &= ~series_parts[i].takes;
        return series_parts[i].takes == SRG_FIGURE(VALUE) && srg_kinds[kind].is_gauge
                   ? &level
                   : &series_parts[i].part;
    }
    return NULL;
}

static bool is_name_byte(char byte)
{
    return srg_is_alphanumeric(byte) || byte == '_';
}

static bool is_series_name(const char *text)
{
    if (!srg_is_letter(*text))
        return false;
    while (is_name_byte(*text))
        text++;
    return !*text;
}

struct srg_base_unit srg_base_unit(const struct statreg_stat *stat, const struct srg_part *part)
{
    static const char *const fractions[] = {"ms", "us", "ns"};
    const char *unit = stat->options->unit;
    unsigned decimals = statreg_stat_decimals(stat);

    if (srg_is_tally(part))
        return (struct srg_base_unit){NULL, 0};
    if (!unit || !is_series_name(unit))
        return (struct srg_base_unit){NULL, decimals};
    for (unsigned i = 0; i < sizeof fractions / sizeof *fractions; i++)
        if (strcmp(unit, fractions[i]) == 0)
            return (struct srg_base_unit){"seconds", decimals + 3 * (i + 1)};
    return (struct srg_base_unit){unit, decimals};
}

bool srg_strip_word(const char *name, size_t *length, const char *word)
{
    size_t size = strlen(word);
    if (*length <= size || name[*length - size - 1] != '_' ||
        memcmp(name + *length - size, word, size) != 0)
        return false;
    *length -= size + 1;
    return true;
}

const char *srg_strip_sample_word(const char *name, size_t *length)
{
    static const char *const words[] = {"total", "count", "sum", "bucket", "created"};

    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (srg_strip_word(name, length, words[i]))
            return words[i];
    return NULL;
}

/* One underscore stands for each character that a name cannot hold. */
static char *sanitise(char *to, const char *text)
{
    for (; *text; text++)
        if ((*text & 0xc0) != 0x80)
            *to++ = (char)(is_name_byte(*text) ? *text : '_');
    return to;
}

static void put_series_name(struct srg_output *out, const struct statreg_stat *stat,
                            const struct srg_part *part)
{
    const struct statreg_options *options = stat->options;
    const char *first = options->group ? options->group : stat->name;
    const char *unit = srg_base_unit(stat, part).name;

    /* A group, a field, a unit and the fixed words. */
    char *name =
        srg_output_reserve(out, strlen(first) + strlen(options->group ? options->field : "") +
                                    strlen(unit ? unit : "") + 64);
    if (out->error)
        return;
    char *to = sanitise(srg_is_letter(*first) ? name : stpcpy(name, "stat_"), first);
    if (options->group)
        to = sanitise(stpcpy(to, "_"), options->field);

    size_t length = (size_t)(to - name);
    if (part->type == STATREG_METRIC_COUNTER && !*part->suffix)
        srg_strip_word(name, &length, "total");
    if (unit && !srg_strip_word(name, &length, options->unit))
        srg_strip_word(name, &length, unit);
    to = stpcpy(name + length, part->suffix);
    if (unit)
        to = stpcpy(stpcpy(to, "_"), unit);

    length = (size_t)(to - name);
    if (part->type == STATREG_METRIC_COUNTER)
        to = stpcpy(to, "_total");
    else if (srg_strip_sample_word(name, &length))
        to = stpcpy(to, "_value");
    out->next = to;
}

static void put_series_escaped(struct srg_output *out, const char *text, const char *end,
                               const char *special)
{
    for (;; text++) {
        size_t plain = strcspn(text, special);
        srg_put_bytes(out, text, MIN(plain, (size_t)(end - text)));
        text += plain;
        if (text >= end)
            return;
        srg_put_char(out, '\\');
        srg_put_char(out, (char)(*text == '\n' ? 'n' : *text));
    }
}

void srg_put_escaped(struct srg_output *out, const char *text, const char *special)
{
    put_series_escaped(out, text, text + strlen(text), special);
}

/* What looks like a renamed label is renamed too, so that no two labels meet. */
static bool is_reserved_label(const char *name)
{
    static const char *const reserved[] = {"le", "quantile", "group", "detail", "statreg_key"};

    while (strncmp(name, RENAMED, strlen(RENAMED)) == 0)
        name += strlen(RENAMED);
    for (size_t i = 0; i < sizeof reserved / sizeof *reserved; i++)
        if (strcmp(name, reserved[i]) == 0)
            return true;
    return name[0] == '_';
}

static void put_series_label(struct srg_output *out, size_t position, const char *prefix,
                             const char *name, const char *value)
{
    srg_put_char(out, position ? ',' : '{');
    srg_put(out, prefix);
    srg_put(out, name);
    srg_put(out, "=\"");
    srg_put_escaped(out, value, SRG_LABEL_SPECIAL);
    srg_put_char(out, '"');
}

/* All timers share their families. The path is what follows the root's key. */
static void put_timer_series(struct srg_output *out, const struct statreg_stat *stat,
                             const struct srg_part *part, bool keyed)
{
    const char *path = stat->name;

    if (strncmp(path, SRG_TIMER_ROOT, strlen(SRG_TIMER_ROOT)) == 0)
        path += strlen(SRG_TIMER_ROOT);
    srg_put(out, TIMER_FAMILY);
    srg_put(out, part->suffix);
    srg_put(out, "_seconds");
    put_series_label(out, 0, "", "path", *path ? path : "/");
    if (keyed)
        put_series_label(out, 1, "", "statreg_key", stat->name);
    srg_put_char(out, '}');
}

void srg_put_series(struct srg_output *out, const struct statreg_stat *stat,
                    const struct srg_part *part, bool keyed)
{
    const struct statreg_options *options = stat->options;
    size_t labels = 0;

    if (stat->kind == STATREG_TIMER) {
        put_timer_series(out, stat, part, keyed);
        return;
    }
    put_series_name(out, stat, part);
    if (options->group) {
        const char *instance_end = stat->name + strlen(stat->name) - strlen(options->field) - 1;
        srg_put(out, "{group=\"");
        put_series_escaped(out, stat->name, instance_end, SRG_LABEL_SPECIAL);
        srg_put_char(out, '"');
        labels++;
    }
    for (size_t i = 0; i < options->label_count; i++) {
        struct statreg_label label = options->labels[i];
        put_series_label(out, labels++, is_reserved_label(label.name) ? RENAMED : "", label.name,
                         label.value);
    }
    if (keyed || !is_series_name(options->group ? options->field : stat->name))
        put_series_label(out, labels++, "", "statreg_key", stat->name);
    if (labels)
        srg_put_char(out, '}');
}

/*
 * StatsD and DogStatsD lines. Neither has escaping, so a byte that a name may not hold is spelled
 * as two underscores and two hex digits. Users' text yields no other pair of underscores, which
 * leaves that pair to mark labels and figures: distinct keys get distinct names.
 *
 * Datadog rewrites what it receives, and may make one series of two. A first pass finds those
 * twins, and only they are marked, so that every other series is named from its own stat alone.
 */
#include <stdlib.h>

#include "base/error.h"
#include "base/hash.h"
#include "export/datadog.h"
#include "export/text.h"
#include "export/twins.h"
#include "export/value.h"
#include "export/writers.h"

/* Of the measures; a server works out the first two from the sum. */
#define UNSENT (SRG_FIGURE(MEAN) | SRG_FIGURE(RATE) | SRG_FIGURE(P999))

struct statsd_writer {
    struct srg_output *out; /* NULL in the first pass */
    bool tagged;            /* DogStatsD */
    struct srg_twins twins;
    struct srg_output scratch; /* the first pass grows it for the second */
};

struct series {
    const struct statreg_stat *stat;
    const char *figure; /* NULL for the value */
    const char *detail; /* or NULL */

    /* The hashes that mark a twin; 0 for none. */
    uint64_t name_mark, tag_mark;
};

/* Each byte in `kept` is written as the byte at the same index in `written`. */
static void put_statsd_escaped(struct srg_output *out, const char *text, const char *kept,
                               const char *written)
{
    static const char hex[] = "0123456789ABCDEF";
    for (const char *at = text, *match; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        if (srg_is_alphanumeric(*at) || (*at == '_' && at[1] != '_'))
            srg_put_char(out, *at);
        else if ((match = strchr(kept, *at)))
            srg_put_char(out, written[match - kept]);
        else
            srg_put_bytes(out, (char[]){'_', '_', hex[byte >> 4], hex[byte & 15]}, 4);
    }
}

static void put_statsd_word(struct srg_output *out, const char *opening, const char *text)
{
    srg_put(out, opening);
    put_statsd_escaped(out, text, "", "");
}

static void put_statsd_name(struct srg_output *out, const struct series *series, bool tagged)
{
    const struct statreg_options *options = series->stat->options;

    put_statsd_escaped(out, series->stat->name, "/", ".");
    for (size_t i = 0; !tagged && i < options->label_count; i++) {
        put_statsd_word(out, ".", options->labels[i].name);
        put_statsd_word(out, "__.", options->labels[i].value);
    }
    if (series->figure)
        put_statsd_word(out, "__", series->figure);
    if (series->detail && !tagged)
        put_statsd_word(out, ".", series->detail);
    if (series->name_mark)
        srg_put_twin_mark(out, "__key", series->name_mark);
}

static void put_tags(struct srg_output *out, const struct series *series)
{
    const struct statreg_options *options = series->stat->options;

    for (size_t i = 0; i < options->label_count + !!series->detail; i++) {
        struct statreg_label tag = i < options->label_count
                                       ? options->labels[i]
                                       : (struct statreg_label){"detail", series->detail};
        put_statsd_word(out, i ? "," : "|#", tag.name);
        srg_put_char(out, ':');
        put_statsd_escaped(out, tag.value, "-./", "-./");
    }
    if (series->tag_mark)
        srg_put_twin_mark(
            out, options->label_count || series->detail ? ",statreg_key:" : "|#statreg_key:",
            series->tag_mark);
}

/* A name that Datadog keeps as it is stays with its own stat. */
static void look_for_twins(struct statsd_writer *writer, struct series *series)
{
    struct srg_output *text = &writer->scratch;

    text->next = text->start;
    put_statsd_name(text, series, true);
    size_t name_size = srg_output_size(text);
    put_tags(text, series);
    srg_put_char(text, '\0');
    if (text->error)
        return;

    char *name = text->start, *tags = name + name_size;
    uint64_t sent_name = srg_hash(name, name_size), sent = srg_hash(name, strlen(name));
    uint64_t stored_tags = srg_datadog_tags_identity(*tags ? tags + strlen("|#") : tags);
    size_t stored_size = srg_datadog_store_name(name, name_size);
    /* The series as Datadog stores it, and as it would if it kept names; the two never meet. */
    uint64_t stored = srg_hash(name, stored_size) + stored_tags;
    uint64_t by_sent_name = ~(sent_name + stored_tags);

    if (!writer->out) {
        if (stored_size > 0)
            srg_twins_add(&writer->twins, stored);
        srg_twins_add(&writer->twins, by_sent_name);
        return;
    }
    size_t namesakes = srg_twins_count(&writer->twins, by_sent_name);
    if (namesakes > 0)
        series->tag_mark = sent;
    if (stored_size != name_size && srg_twins_count(&writer->twins, stored) > namesakes)
        series->name_mark = sent_name;
}

static void put_line(const struct statsd_writer *writer, const struct series *series,
                     struct srg_value value, const char *type)
{
    put_statsd_name(writer->out, series, writer->tagged);
    srg_put_char(writer->out, ':');
    srg_put_value(writer->out, value);
    srg_put(writer->out, type);
    if (writer->tagged)
        put_tags(writer->out, series);
    srg_put_char(writer->out, '\n');
}

/* A series without a value is still a twin, or another's name would change with the figures. */
static void put_statsd_series(struct statsd_writer *writer, struct series series,
                              struct srg_value value, bool is_gauge)
{
    if (!writer->out || writer->twins.count > 0)
        look_for_twins(writer, &series);
    if (!writer->out || !isfinite(value.real))
        return;
    /* Many servers take a gauge with a sign as a change, even if it is -0. */
    if (value.real == 0)
        value.real = 0;
    if (is_gauge && (value.whole < 0 || value.real < 0))
        put_line(writer, &series, srg_whole(0), "|g");
    put_line(writer, &series, value, is_gauge ? "|g" : "|c");
}

static void put_statsd_figure(struct statsd_writer *writer, const struct statreg_stat *stat,
                              enum statreg_figure figure)
{
    const struct statreg_figure_info *info = statreg_figure_get_info(figure);
    struct series series = {stat, .figure = figure == STATREG_FIGURE_VALUE ? NULL : info->name};
    bool is_gauge =
        figure == STATREG_FIGURE_VALUE
            ? srg_kinds[stat->kind].is_gauge
            : info->is_derived || figure == STATREG_FIGURE_MIN || figure == STATREG_FIGURE_MAX;

    if (info->is_measure)
        put_statsd_series(writer, series, writer->out ? srg_value_of(stat, figure) : srg_whole(0),
                          is_gauge);
}

static void put_stats(struct statsd_writer *writer, const statreg_snapshot *snapshot)
{
    struct statreg_stat stat;

    for (size_t i = 0, count = statreg_snapshot_count(snapshot); i < count; i++) {
        statreg_snapshot_at(snapshot, i, &stat);
        uint64_t figures = statreg_stat_figures(&stat) & ~UNSENT;
        if (figures & SRG_FIGURE(SUM))
            put_statsd_figure(writer, &stat, STATREG_FIGURE_SUM);
        for (figures &= ~SRG_FIGURE(SUM); figures;)
            put_statsd_figure(writer, &stat, srg_take_figure(&figures));
        for (size_t j = 0; j < stat.options->detail_count; j++)
            put_statsd_series(writer,
                              (struct series){&stat, "detail", .detail = stat.options->details[j]},
                              srg_whole((int64_t)statreg_stat_bin(&stat, j)), false);
    }
}

int srg_write_statsd(struct srg_output *out, const statreg_snapshot *snapshot, bool tagged)
{
    struct statsd_writer writer = {.tagged = tagged};

    srg_output_start(&writer.scratch, NULL);
    if (tagged)
        put_stats(&writer, snapshot);
    bool ready = srg_twins_find(&writer.twins) && !writer.scratch.error;
    writer.out = out;
    if (ready)
        put_stats(&writer, snapshot);
    srg_output_free(&writer.scratch);
    free(writer.twins.identities);
    return ready ? 0 : srg_no_memory();
}

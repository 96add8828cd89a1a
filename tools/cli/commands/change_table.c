/* One pass measures the columns and a second prints, so no row is stored. */
#include "commands/change.h"

#include <math.h>
#include <stdlib.h>

#include <statreg/format.h>

#include "common/message.h"

#define RED "\033[31m"
#define NO_COLOUR "\033[m"

enum {
    CELLS = 5 /* key, figure, before, after, change */
};

struct change_table {
    bool brief, colour, printing;
    struct statreg_column layout[CELLS];
    size_t changes, failures;
};

static void add_change_row(struct change_table *table, bool fails, const char *const cells[CELLS])
{
    bool red = fails && table->colour;
    if (table->printing)
        fputs(red ? RED "! " : fails ? "! " : "  ", stdout);
    statreg_write_row(table->layout, cells, CELLS, STATREG_TABLE, table->printing ? stdout : NULL);
    if (table->printing)
        puts(red ? NO_COLOUR : "");
}

static const char *spell_real_total(char text[STATREG_FIGURE_SIZE], const struct statreg_stat *stat)
{
    int decimals = (int)statreg_stat_decimals(stat);
    unsigned long long steps = (unsigned long long)stat->value, scale = 1;
    if (stat->value < 0)
        steps = -steps;
    for (; decimals > 0 && steps % 10 == 0; decimals--)
        steps /= 10;
    for (int i = 0; i < decimals; i++)
        scale *= 10;
    snprintf(text, STATREG_FIGURE_SIZE, "%s%llu%s%.*llu", stat->value < 0 ? "-" : "", steps / scale,
             decimals ? "." : "", decimals, steps % scale);
    return text;
}

/* As in show's table, a count or a total keeps every digit. */
static const char *spell_figure(char text[STATREG_FIGURE_SIZE], const struct change *change,
                                const struct statreg_stat *stat, long double value)
{
    const char *unit = figure_unit(stat, change->figure);
    bool total = !is_gauge(stat) && !has_samples(stat);
    bool unknown = (change->figure == STATREG_FIGURE_MIN && stat->unknown.min) ||
                   (change->figure == STATREG_FIGURE_MAX && stat->unknown.max);
    if (isnan(value) && (unknown || !statreg_kind_get_info(stat->kind)->is_real))
        return "-";
    if (total && statreg_stat_decimals(stat))
        return spell_real_total(text, stat);
    if ((total || !unit) && value == truncl(value) && fabsl(value) < 0x1p64L) {
        snprintf(text, STATREG_FIGURE_SIZE, signbit(value) ? "-%llu" : "%llu",
                 (unsigned long long)fabsl(value));
        return text;
    }
    return statreg_format_figure(text, (double)value, unit);
}

static const char *spell_percent(char text[STATREG_FIGURE_SIZE], const struct change *change)
{
    double percent = change_percent(change);
    if (isnan(percent))
        return "undefined";
    if (change->from == 0)
        return "from 0";
    if (isinf(change->from))
        return change->from > 0 ? "from +Inf" : "from -Inf";
    if (isinf(percent))
        return percent > 0 ? "+Inf" : "-Inf";
    if (fabs(percent) >= 0.1 && fabs(percent) < 1e9) {
        long long tenths = llrintl(10.0L * fabs(percent)); /* as %.1f would, but far sooner */
        snprintf(text, STATREG_FIGURE_SIZE, "%c%lld.%lld%%", percent < 0 ? '-' : '+', tenths / 10,
                 tenths % 10);
    } else {
        snprintf(text, STATREG_FIGURE_SIZE, "%+.2g%%", percent);
    }
    return text;
}

static void add_figure(struct change_table *table, const struct change *change)
{
    char from[STATREG_FIGURE_SIZE], to[STATREG_FIGURE_SIZE], percent[STATREG_FIGURE_SIZE];
    char *flat_key = change->detail ? text_of("%s/%s", change->after->key, change->detail) : NULL;
    add_change_row(
        table, change->fails,
        (const char *[]){
            flat_key ? flat_key : change->after->key,
            change->is_self_time ? "self" : statreg_figure_get_info(change->figure)->name,
            spell_figure(from, change, change->before, change->from),
            spell_figure(to, change, change->after, change->to),
            spell_percent(percent, change),
        });
    free(flat_key);
}

static const char *describe(const struct change *change, const struct statreg_stat *stat)
{
    return !stat                          ? "-"
           : change->type == UNIT_CHANGED ? stat->options->unit
                                          : statreg_kind_name(stat->kind);
}

static void add_change(void *context, const struct change *change)
{
    static const char *const events[] = {[KEY_ADDED] = "added",
                                         [KEY_REMOVED] = "removed",
                                         [KIND_CHANGED] = "changed",
                                         [UNIT_CHANGED] = "changed"};
    struct change_table *table = context;
    table->changes += !table->printing;
    table->failures += !table->printing && change->fails;
    if (table->brief && !change->fails)
        return;
    if (change->type == FIGURE_CHANGED)
        add_figure(table, change);
    else
        add_change_row(table, change->fails,
                       (const char *[]){
                           (change->before ? change->before : change->after)->key,
                           change->type == UNIT_CHANGED ? "unit" : "kind",
                           describe(change, change->before),
                           describe(change, change->after),
                           events[change->type],
                       });
}

bool print_changes(const struct compared_run *before, const struct compared_run *after,
                   const struct criteria *criteria, bool brief)
{
    static const char *const headings[] = {"key", "figure", "before", "after", "change"};
    struct change_table table = {brief, output_has_colour(),
                                 .layout = {{.is_text = true}, {.is_text = true}}};

    add_change_row(&table, false, headings);
    visit_changes(before, after, criteria, add_change, &table);
    if ((brief ? table.failures : table.changes) == 0)
        return false;

    table.printing = true;
    add_change_row(&table, false, headings);
    visit_changes(before, after, criteria, add_change, &table);
    printf("%zu %s, %zu failing\n", table.changes, table.changes == 1 ? "change" : "changes",
           table.failures);
    return table.failures > 0;
}

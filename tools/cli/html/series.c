/*
 * A period is [start, end, seconds, intervals], with its ends in ms since 1970. Each stat of the
 * total has a series: null if it never moved, or else an array for each stored figure, with an item
 * for each period. Figures are in whole steps, and are strings where a double would not hold them.
 */
#include "html/series.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/figure.h"
#include "common/message.h"

static void put_whole(__int128_t value, FILE *stream)
{
    char text[48], *first = text + sizeof text;
    __uint128_t size = value < 0 ? -(__uint128_t)value : (__uint128_t)value;
    const char *quote = size >> 53 ? "\"" : "";
    *--first = '\0';
    do
        *--first = (char)('0' + size % 10);
    while (size /= 10);
    fprintf(stream, "%s%s%s%s", quote, value < 0 ? "-" : "", first, quote);
}

static void put_level(const struct statreg_stat *stat, int64_t whole, double real, FILE *stream)
{
    if (!statreg_kind_get_info(stat->kind)->is_real)
        put_whole(whole, stream);
    else if (isfinite(real))
        fprintf(stream, "%.17g", real);
    else
        fputs(isnan(real) ? "\"NaN\"" : real > 0 ? "\"+Inf\"" : "\"-Inf\"", stream);
}

/* An extreme that is unknown is an array that holds its bound. */
static void put_extreme(const struct statreg_stat *stat, bool is_max, FILE *stream)
{
    bool is_unknown = is_max ? stat->unknown.max : stat->unknown.min;
    fputs(is_unknown ? "[" : "", stream);
    put_level(stat, is_max ? stat->max : stat->min, is_max ? stat->real_max : stat->real_min,
              stream);
    fputs(is_unknown ? "]" : "", stream);
}

/* The last digit is a letter from `zero` on, so that no separator is needed. */
static void put_lettered(uint64_t number, char zero, FILE *stream)
{
    if (number >= 10)
        fprintf(stream, "%" PRIu64, number / 10);
    putc(zero + (int)(number % 10), stream);
}

/* A count ends in a small letter, and a number of empty buckets in a capital. */
static void put_buckets(const struct statreg_stat *stat, FILE *stream)
{
    size_t empty = stat->first_bin;
    putc('"', stream);
    for (size_t i = 0; i < stat->bin_count; i++) {
        if (!stat->bins[i]) {
            empty++;
            continue;
        }
        if (empty)
            put_lettered(empty, 'A', stream);
        put_lettered(stat->bins[i], 'a', stream);
        empty = 0;
    }
    putc('"', stream);
}

/* In the total's order. That of a period is mostly the same, so the search starts there. */
static void put_details(const struct statreg_stat *stat, const struct statreg_options *total,
                        FILE *stream)
{
    size_t count = stat->options->detail_count;
    putc('[', stream);
    for (size_t i = 0; i < total->detail_count; i++) {
        size_t at = i;
        while (at < i + count && strcmp(stat->options->details[at % count], total->details[i]) != 0)
            at++;
        fputs(i ? "," : "", stream);
        put_whole(at < i + count ? (int64_t)statreg_stat_bin(stat, at % count) : 0, stream);
    }
    putc(']', stream);
}

static void put_cell(const struct statreg_stat *stat, enum statreg_figure figure,
                     const struct statreg_options *total, FILE *stream)
{
    switch (figure) {
    case STATREG_FIGURE_VALUE:
        put_level(stat, stat->value, stat->real, stream);
        break;
    case STATREG_FIGURE_COUNT:
        put_whole(stat->count, stream);
        break;
    case STATREG_FIGURE_SUM:
        put_whole((__int128_t)((__uint128_t)stat->sum.high << 64 | stat->sum.low), stream);
        break;
    case STATREG_FIGURE_MIN:
    case STATREG_FIGURE_MAX:
        put_extreme(stat, figure == STATREG_FIGURE_MAX, stream);
        break;
    case STATREG_FIGURE_SQUARES:
        if (stat->squares[2] || stat->squares[1])
            fprintf(stream, "\"0x%" PRIx64 "%016" PRIx64 "%016" PRIx64 "\"", stat->squares[2],
                    stat->squares[1], stat->squares[0]);
        else
            put_whole(stat->squares[0], stream);
        break;
    case STATREG_FIGURE_DETAILS:
        put_details(stat, total, stream);
        break;
    case STATREG_FIGURE_BUCKETS:
        put_buckets(stat, stream);
        break;
    case STATREG_FIGURE_WARMUPS:
        put_whole(stat->warmups, stream);
        break;
    case STATREG_FIGURE_WORK:
        put_whole(stat->work, stream);
        break;
    default:
        put_whole(stat->parallel, stream);
    }
}

static bool counts_in_total(const struct statreg_stat *stat, const struct statreg_stat *total)
{
    size_t bounds = total->options->bound_count;
    return stat->kind == total->kind && !units_differ(stat, total) &&
           statreg_stat_decimals(stat) == statreg_stat_decimals(total) &&
           stat->options->bound_count == bounds &&
           (!bounds ||
            memcmp(stat->options->bounds, total->options->bounds, bounds * sizeof(int64_t)) == 0);
}

/* Leaves `key` NULL where a period lacks the stat. Returns the figures that the others have. */
static uint64_t find_in_periods(const struct periods *periods, const struct statreg_stat *total,
                                struct statreg_stat *found)
{
    uint64_t figures = 0;
    bool was_redefined = false;
    for (size_t i = periods_count(periods); i-- > 0;) {
        bool has = statreg_snapshot_find(periods_at(periods, i)->stats, total->key, &found[i]) == 0;
        was_redefined |= has && !counts_in_total(&found[i], total);
        if (has && !was_redefined)
            figures = statreg_stat_figures(&found[i]);
        else
            found[i].key = NULL;
    }
    return figures & ~STATREG_FIGURE_BIT(STATREG_FIGURE_OFFSET);
}

static void put_one_series(const struct periods *periods, const struct statreg_stat *total,
                           struct statreg_stat *found, FILE *stream)
{
    uint64_t figures = find_in_periods(periods, total, found);
    const struct statreg_figure_info *info;
    char separator = '{';
    for (enum statreg_figure figure = 0; (info = statreg_figure_get_info(figure)); figure++) {
        if (info->is_derived || !(figures & STATREG_FIGURE_BIT(figure)))
            continue;
        fprintf(stream, "%c\"%s\":", separator, info->name);
        for (size_t i = 0; i < periods_count(periods); i++) {
            putc(i ? ',' : '[', stream);
            if (found[i].key)
                put_cell(&found[i], figure, total->options, stream);
            else
                fputs("null", stream);
        }
        putc(']', stream);
        separator = ',';
    }
    fputs(figures ? "}" : "null", stream);
}

void write_series(const struct periods *periods, const statreg_snapshot *total, FILE *stream)
{
    size_t count = periods_count(periods);
    struct statreg_stat stat, *found = allocated(calloc(count + 1, sizeof *found));

    fputs("\"periods\":[", stream);
    for (size_t i = 0; i < count; i++) {
        const struct period *period = periods_at(periods, i);
        fprintf(stream, "%s[%.3f,%.3f,%.9g,%zu]", i ? "," : "", 1000 * period->start,
                1000 * period->end, period->seconds, period->intervals);
    }
    fputs("],\n\"series\":[", stream);
    for (size_t i = 0; count && statreg_snapshot_at(total, i, &stat) == 0; i++) {
        fputs(i ? ",\n" : "", stream);
        put_one_series(periods, &stat, found, stream);
    }
    putc(']', stream);
    free(found);
}

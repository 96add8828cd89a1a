#include "home.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include <statreg/figures.h>
#include <statreg/format.h>
#include <statreg/ratio.h>

enum {
    MOST_STATS = 5000 /* a browser takes seconds over more */
};

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n<title>Recent figures</title>\n<style>\n"
    ":root { color-scheme: light dark; font: 15px system-ui, sans-serif }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .25em .7em; text-align: right; white-space: nowrap;"
    " border-bottom: 1px solid #8884 }\n"
    "th:first-child { text-align: left; white-space: normal; overflow-wrap: anywhere;"
    " min-width: 16em }\n"
    "thead th { position: sticky; top: 0; background: Canvas }\n"
    "tbody th { font-weight: normal }\n"
    "</style>\n<h1>Recent figures</h1>\n";

static const char *const windows[] = {"10s", "60s", "5m", "1h"};

static const enum statreg_figure sample_figures[] = {
    STATREG_FIGURE_MEAN, STATREG_FIGURE_MIN, STATREG_FIGURE_P50,
    STATREG_FIGURE_P99,  STATREG_FIGURE_MAX,
};

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

struct writer {
    FILE *page;
    FILE *text; /* escapes what it is given, and passes it to the page at once */
    double seconds;
};

static ssize_t escape(void *page, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] && strchr("&<>\"'", bytes[i]))
            fprintf(page, "&#%d;", bytes[i]);
        else
            putc(bytes[i], page);
    }
    return (ssize_t)size;
}

static void write_cell(const struct writer *writer, double value, const char *unit)
{
    char text[STATREG_FIGURE_SIZE];
    fprintf(writer->page, "<td>%s", isnan(value) ? "" : statreg_format_figure(text, value, unit));
}

static void write_name(const struct writer *writer, const struct statreg_stat *stat,
                       const char *detail)
{
    fputs("<tr><th scope=\"row\"", writer->page);
    if (stat->options->help) {
        fputs(" title=\"", writer->page);
        statreg_write_text(stat->options->help, writer->text);
        fputs("\"", writer->page);
    }
    fputs(">", writer->page);
    statreg_write_text(stat->key, writer->text);
    if (detail) {
        fputs("/", writer->page);
        statreg_write_text(detail, writer->text);
    }
}

static void write_amounts(const struct writer *writer, double recent, double total,
                          const char *unit)
{
    write_cell(writer, writer->seconds > 0 ? recent / writer->seconds : NAN, unit);
    write_cell(writer, recent, unit);
    write_cell(writer, total, unit);
}

static void write_details(const struct writer *writer, const struct statreg_stat *stat,
                          const struct statreg_stat *total)
{
    for (size_t i = 0; i < stat->options->detail_count; i++) {
        const char *detail = stat->options->details[i];
        bool has_total = total && i < total->options->detail_count &&
                         strcmp(total->options->details[i], detail) == 0;
        write_name(writer, stat, detail);
        write_cell(writer, NAN, NULL);
        write_amounts(writer, (double)(int64_t)statreg_stat_bin(stat, i),
                      has_total ? (double)(int64_t)statreg_stat_bin(total, i) : NAN,
                      stat->options->unit);
        fprintf(writer->page, "<td colspan=\"%zu\">\n", COUNT_OF(sample_figures));
    }
}

/* `total` is NULL for a key that is gone. */
static void write_stat(const struct writer *writer, const struct statreg_stat *stat,
                       const struct statreg_stat *total)
{
    const struct statreg_kind_info *kind = statreg_kind_get_info(stat->kind);
    const char *unit = kind->is_profile ? "ns" : stat->options->unit;
    double value = (double)statreg_stat_figure(stat, STATREG_FIGURE_VALUE);
    bool adds_up = !kind->is_gauge && kind->figures & STATREG_FIGURE_BIT(STATREG_FIGURE_VALUE);
    enum statreg_figure amount = adds_up ? STATREG_FIGURE_VALUE : STATREG_FIGURE_COUNT;

    write_name(writer, stat, NULL);
    write_cell(writer, adds_up ? NAN : value, unit);
    write_amounts(writer, (double)statreg_stat_figure(stat, amount),
                  total ? (double)statreg_stat_figure(total, amount) : NAN, adds_up ? unit : NULL);
    for (size_t i = 0; i < COUNT_OF(sample_figures); i++)
        write_cell(writer, (double)statreg_stat_figure(stat, sample_figures[i]), unit);
    fputs("\n", writer->page);
    write_details(writer, stat, total);
}

static void write_ratio_rows(const struct writer *writer, const statreg_ratios *recent,
                             const statreg_ratios *totals)
{
    const struct statreg_ratio *ratio, *total;
    for (size_t i = 0, j = 0; i < MOST_STATS && (ratio = statreg_ratios_at(recent, i)); i++) {
        while ((total = statreg_ratios_at(totals, j)) && strcmp(total->key, ratio->key) < 0)
            j++;
        fputs("<tr><th scope=\"row\">", writer->page);
        statreg_write_text(ratio->key, writer->text);
        fputs("<td colspan=\"2\">", writer->page);
        write_cell(writer, ratio->value, NULL);
        write_cell(writer, total && strcmp(total->key, ratio->key) == 0 ? total->value : NAN, NULL);
        fprintf(writer->page, "<td colspan=\"%zu\">\n", COUNT_OF(sample_figures));
    }
}

/* False if out of memory. */
static bool write_ratios(const struct writer *writer, const statreg_snapshot *recent,
                         const statreg_snapshot *totals)
{
    statreg_ratios *in_window = statreg_ratios_new(recent), *in_all = statreg_ratios_new(totals);
    bool found = in_window && in_all;
    write_ratio_rows(writer, in_window, in_all);
    statreg_ratios_free(in_window);
    statreg_ratios_free(in_all);
    return found;
}

static void write_head(const statreg_snapshot *recent, const char *asked, FILE *page)
{
    char covered[STATREG_FIGURE_SIZE];
    statreg_format_figure(covered, (double)statreg_snapshot_get_info(recent)->interval_ns, "ns");
    fprintf(page, "%s<p>The window of %s, which covers the last <b>%s</b>. Others:", head, asked,
            covered);
    for (size_t i = 0; i < COUNT_OF(windows); i++)
        fprintf(page, " <a href=\"?window=%s\">%s</a>", windows[i], windows[i]);
    fprintf(page,
            "\n<p>For programs: <a href=\"metrics\">metrics</a>,"
            " <a href=\"metrics.json\">metrics.json</a>,"
            " <a href=\"metrics.json?window=%s\">metrics.json?window=%s</a>\n"
            "<table>\n<thead><tr><th>stat<th>now<th>a second<th>in the window<th>since the start",
            asked, asked);
    for (size_t i = 0; i < COUNT_OF(sample_figures); i++)
        fprintf(page, "<th>%s", statreg_figure_get_info(sample_figures[i])->name);
    fputs("\n<tbody>\n", page);
}

int srg_write_home(const statreg_snapshot *recent, const statreg_snapshot *totals,
                   const char *asked, FILE *page)
{
    struct writer writer = {page, fopencookie(page, "w", (cookie_io_functions_t){.write = escape}),
                            (double)statreg_snapshot_get_info(recent)->interval_ns / 1e9};
    if (!writer.text)
        return statreg_fail(-ENOMEM, "out of memory");
    setvbuf(writer.text, NULL, _IONBF, 0);

    write_head(recent, asked, page);
    bool whole = write_ratios(&writer, recent, totals);
    struct statreg_stat stat, total;
    for (size_t i = 0; i < MOST_STATS && statreg_snapshot_at(recent, i, &stat) == 0; i++)
        write_stat(&writer, &stat, statreg_snapshot_find(totals, stat.key, &total) ? NULL : &total);
    fputs("</table>\n", page);
    size_t count = statreg_snapshot_count(recent);
    if (count > MOST_STATS)
        fprintf(page, "<p>The other %zu stats are in the pages for programs.\n",
                count - MOST_STATS);
    fclose(writer.text);
    return !whole || ferror(page) ? statreg_fail(-ENOMEM, "out of memory") : 0;
}

/* Fills in page/page.html: the stored snapshot as it is, and the views that derive from it. */
#include "html/page.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <statreg/format.h>
#include <statreg/tree.h>
#include <yajl/yajl_gen.h>

#include "common/figure.h"
#include "common/message.h"
#include "common/ratio.h"

/* From the files in page/. */
extern const unsigned char page_html[], page_style[], page_script[];

/* Inside a script element, only a < can start markup. */
static void put_json(void *stream, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (text[i] == '<')
            fputs("\\u003c", stream);
        else
            putc(text[i], stream);
}

static void put_string(const char *text, FILE *stream)
{
    char *shown = shown_text(text);
    yajl_gen writer = allocated(yajl_gen_alloc(NULL));
    yajl_gen_config(writer, yajl_gen_print_callback, put_json, stream);
    yajl_gen_string(writer, (const unsigned char *)shown, strlen(shown));
    yajl_gen_free(writer);
    free(shown);
}

static void put_tree(const statreg_snapshot *total, enum statreg_view view, FILE *stream)
{
    statreg_tree *tree = allocated(statreg_tree_new(total, view));
    const struct statreg_tree_node *node;

    putc('[', stream);
    for (size_t i = 0; (node = statreg_tree_at(tree, i)); i++) {
        fprintf(stream, "%s{\"name\":", i ? ",\n" : "");
        put_string(node->name, stream);
        fprintf(stream, ",\"depth\":%zu,\"total\":%.0f,\"self\":%.0f,\"count\":%" PRIu64,
                node->depth, node->total, node->self, node->count);
        if (node->count > UINT64_C(1) << 53)
            fprintf(stream, ",\"count_exact\":\"%" PRIu64 "\"", node->count);
        fputs(node->parallel ? ",\"parallel\":true}" : "}", stream);
    }
    putc(']', stream);
    statreg_tree_free(tree);
}

static void put_number(double value, int digits, FILE *stream)
{
    if (isfinite(value))
        fprintf(stream, "%.*g", digits, value);
    else
        fputs("null", stream);
}

static void put_values(const struct history *history, const struct series *series, FILE *stream)
{
    for (size_t i = 0; i < history_periods(history); i++) {
        putc(i ? ',' : '[', stream);
        put_number(history_value(history, series, i), 6, stream);
    }
    putc(']', stream);
}

/* Each series is the index of a stat, then 0 or its detail's number from 1, then the values. */
static void put_series(const struct page *page, FILE *stream)
{
    const char *separator = "";
    struct statreg_stat stat;

    for (size_t i = 0; statreg_snapshot_at(page->total, i, &stat) == 0; i++) {
        for (size_t part = 0; part <= stat.options->detail_count; part++) {
            const struct series *series =
                history_find(page->history, &stat, part ? part - 1 : WHOLE_STAT);
            if (!series)
                continue;
            fprintf(stream, "%s[%zu,%zu,", separator, i, part);
            put_values(page->history, series, stream);
            putc(']', stream);
            separator = ",\n";
        }
    }
}

/* Each is a key, a value, a numerator and a denominator, then its value in each period. */
static void put_ratios(const struct page *page, FILE *stream)
{
    statreg_ratios *ratios = allocated(statreg_ratios_new(page->total));
    size_t periods = page->snapshots > 1 ? history_periods(page->history) : 0;
    double *figures = allocated(calloc(3 + periods, sizeof *figures));
    const struct statreg_ratio *ratio;

    for (size_t i = 0; (ratio = statreg_ratios_at(ratios, i)); i++) {
        figures[0] = ratio->value;
        figures[1] = ratio->numerator;
        figures[2] = ratio->denominator;
        ratio_in_periods(ratio, page->total, page->history, 0, periods, figures + 3);
        fputs(i ? ",\n[" : "[", stream);
        put_string(ratio->key, stream);
        for (size_t j = 0; j < 3 + periods; j++) {
            putc(',', stream);
            put_number(figures[j], j < 3 ? 17 : 6, stream);
        }
        putc(']', stream);
    }
    free(figures);
    statreg_ratios_free(ratios);
}

static void put_tables(FILE *stream)
{
    struct measures list = list_measures();
    const struct statreg_kind_info *kind;
    for (size_t i = 0; i < list.count; i++) {
        const struct statreg_figure_info *figure = statreg_figure_get_info(list.figures[i]);
        fprintf(stream, "%s{\"name\":\"%s\",\"hasUnit\":%d}", i ? "," : "\"measures\":[",
                figure->name, figure->has_unit);
    }
    for (enum statreg_kind i = 0; (kind = statreg_kind_get_info(i)); i++)
        fprintf(stream, "%s\"%s\":{\"isGauge\":%d,\"isProfile\":%d}", i ? "," : "],\n\"kinds\":{",
                kind->name, kind->is_gauge, kind->is_profile);
    putc('}', stream);
}

static void put_run(const struct page *page, FILE *stream)
{
    fputs("{\"title\":", stream);
    put_string(page->title, stream);
    fprintf(stream, ",\"snapshots\":%zu,\n\"paths\":", page->snapshots);
    put_tree(page->total, STATREG_BY_PATH, stream);
    fputs(",\n\"names\":", stream);
    put_tree(page->total, STATREG_BY_NAME, stream);
    fputs(",\n\"ratios\":[", stream);
    put_ratios(page, stream);
    putc(']', stream);
}

static int put_views(const struct page *page, FILE *stream)
{
    put_run(page, stream);
    if (page->baseline) {
        fputs(",\n\"baseline\":", stream);
        put_run(page->baseline, stream);
        fputs(",\n\"snapshot\":", stream);
        int error = statreg_snapshot_write(page->baseline->total, STATREG_JSON, stream);
        if (error)
            return error;
        putc('}', stream);
    }
    fputs(",\n\"times\":[", stream);
    for (size_t i = 0; i <= history_periods(page->history); i++)
        fprintf(stream, "%s%.3f", i ? "," : "", 1000 * history_time(page->history, i));
    fputs("],\n\"series\":[", stream);
    if (page->snapshots > 1)
        put_series(page, stream);
    fputs("],\n", stream);
    put_tables(stream);
    putc('}', stream);
    return 0;
}

/* Returns what follows the mark. */
static const char *put_up_to(const char *mark, const char *html, FILE *stream)
{
    const char *found = strstr(html, mark);
    fwrite(html, 1, (size_t)(found - html), stream);
    return found + strlen(mark);
}

int write_page(const struct page *page, FILE *stream)
{
    const char *rest = put_up_to("@STYLE@", (const char *)page_html, stream);
    fputs((const char *)page_style, stream);
    rest = put_up_to("@SNAPSHOT@", rest, stream);
    int error = statreg_snapshot_write(page->total, STATREG_JSON, stream);
    if (error)
        return error;
    rest = put_up_to("@VIEWS@", rest, stream);
    if ((error = put_views(page, stream)))
        return error;
    rest = put_up_to("@SCRIPT@", rest, stream);
    fputs((const char *)page_script, stream);
    fputs(rest, stream);
    return fflush(stream) != 0 || ferror(stream) ? -(errno ? errno : EIO) : 0;
}

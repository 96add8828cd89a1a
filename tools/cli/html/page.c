/* Fills in page/page.html: the stored snapshot as it is, and the views that derive from it. */
#include "html/page.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <statreg/format.h>
#include <statreg/ratio.h>
#include <yajl/yajl_gen.h>

#include "common/figure.h"
#include "common/message.h"
#include "html/series.h"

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

static void put_number(double value, FILE *stream)
{
    if (isfinite(value))
        fprintf(stream, ",%.17g", value);
    else
        fputs(",null", stream);
}

static void put_indexes(const size_t *indexes, size_t count, FILE *stream)
{
    fputs(",[", stream);
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%s%zu", i ? "," : "", indexes[i]);
    putc(']', stream);
}

/* Each is a key, a value, a numerator and a denominator, then the stats that make those two. */
static void put_ratios(const statreg_snapshot *total, FILE *stream)
{
    statreg_ratios *ratios = allocated(statreg_ratios_new(total));
    const struct statreg_ratio *ratio;

    for (size_t i = 0; (ratio = statreg_ratios_at(ratios, i)); i++) {
        fputs(i ? ",\n[" : "[", stream);
        put_string(ratio->key, stream);
        put_number(ratio->value, stream);
        put_number(ratio->numerator, stream);
        put_number(ratio->denominator, stream);
        put_indexes(ratio->stats, ratio->numerator_count, stream);
        put_indexes(ratio->stats + ratio->numerator_count, ratio->denominator_count, stream);
        putc(']', stream);
    }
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
    fprintf(stream, ",\"snapshots\":%zu,\n\"ratios\":[", page->snapshots);
    put_ratios(page->total, stream);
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
    fputs(",\n", stream);
    write_series(page->periods, page->total, stream);
    fputs(",\n", stream);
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

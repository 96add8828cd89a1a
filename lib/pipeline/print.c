/* A pipeline's summary for people: a table of runtimes, a table of latencies, and the bottleneck.
 */
#include "base/error.h"
#include "export/grid.h"
#include "export/text.h"
#include "pipeline/summary.h"

static void set_time(struct srg_row *row, size_t column, double ns)
{
    srg_row_set(row, column, srg_derived(ns), srg_unit_find("ns"));
}

static void add_runtimes(struct srg_grid *grid, const statreg_pipeline_report *report)
{
    static const char *const headings[] = {"node",    "calls",   "completed", "dropped",
                                           "calls/s", "mean",    "stddev",    "p99",
                                           "time",    "threads", "open",      "close"};

    srg_grid_add(grid, "", headings, sizeof headings / sizeof *headings);
    for (size_t i = 0; i < report->node_count; i++) {
        const struct statreg_node_report *node = &report->nodes[i];
        struct srg_row row;
        size_t column = 1;

        srg_row_start(&row, "", node->name);
        srg_row_set(&row, column++, srg_whole(node->calls), NULL);
        srg_row_set(&row, column++, srg_whole(node->completed), NULL);
        srg_row_set(&row, column++, srg_whole(node->dropped), NULL);
        srg_row_set(&row, column++, srg_derived(node->rate), NULL);
        set_time(&row, column++, node->mean);
        set_time(&row, column++, node->stddev);
        set_time(&row, column++, node->p99);
        srg_row_set_percent(&row, column++, node->share, isnan(node->share) ? 0 : 1);
        srg_row_set(&row, column++, srg_whole(node->threads), NULL);
        set_time(&row, column++, node->open_ns ? (double)node->open_ns : NAN);
        set_time(&row, column, node->close_ns ? (double)node->close_ns : NAN);
        srg_grid_add_row(grid, &row);
    }
}

static void add_latency(struct srg_grid *grid, const char *prefix, const char *name,
                        const struct statreg_stat *stat)
{
    struct srg_row row;

    srg_row_start(&row, prefix, name);
    srg_row_set(&row, 1, srg_whole(stat->count), NULL);
    set_time(&row, 2, statreg_stat_mean(stat));
    set_time(&row, 3, statreg_stat_quantile(stat, 0.99));
    set_time(&row, 4, stat->count ? (double)stat->max : NAN);
    srg_grid_add_row(grid, &row);
}

static void add_latencies(struct srg_grid *grid, const statreg_pipeline_report *report)
{
    static const char *const headings[] = {"latency", "count", "mean", "p99", "max"};

    srg_grid_add(grid, "", headings, sizeof headings / sizeof *headings);
    for (size_t i = 0; i < report->node_count; i++) {
        const struct statreg_node_report *node = &report->nodes[i];
        srg_grid_add(grid, "", &node->name, 1);
        for (size_t j = 0; j < node->input_count; j++) {
            const struct statreg_stat *latency = &node->stream_latencies[j];
            add_latency(grid, "  stream ", srg_label_of(latency, "stream"), latency);
        }
        add_latency(grid, "  ", "input", &node->input_latency);
        add_latency(grid, "  ", "output", &node->output_latency);
    }
}

static void put_pipeline_table(struct srg_output *out, const statreg_pipeline_report *report,
                               void (*add_rows)(struct srg_grid *, const statreg_pipeline_report *))
{
    struct srg_grid grid = {.columns[0].is_text = true};

    add_rows(&grid, report);
    grid.out = out;
    add_rows(&grid, report);
    srg_put_char(out, '\n');
}

static void put_warning(struct srg_output *out, const char *what, uint64_t count)
{
    if (count == 0)
        return;
    srg_put(out, what);
    srg_put_uint(out, count);
    srg_put_char(out, '\n');
}

int statreg_pipeline_report_write(const statreg_pipeline_report *report, FILE *stream)
{
    struct srg_output out;
    const char *bottleneck = "-";

    if (!report || !stream)
        return srg_fail(-EFAULT, "the report or the stream is NULL");
    for (size_t i = 0; i < report->node_count; i++)
        if (report->nodes[i].bottleneck)
            bottleneck = report->nodes[i].name;

    srg_output_start(&out, stream);
    put_pipeline_table(&out, report, add_runtimes);
    if (report->has_latencies)
        put_pipeline_table(&out, report, add_latencies);
    put_warning(&out, "lookups that missed: ", report->misses);
    put_warning(&out, "misuses: ", report->misuses);
    srg_put(&out, "bottleneck: ");
    srg_put_terminal_text(&out, bottleneck);
    srg_put_char(&out, '\n');
    return srg_output_finish(&out);
}

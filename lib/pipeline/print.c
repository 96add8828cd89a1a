/* A report for people: a table of runtimes, a table of latencies, and the bottleneck. */
#include <math.h>

#include "base/error.h"
#include "export/grid.h"
#include "export/text.h"
#include "export/units.h"
#include "pipeline/summary.h"

struct row {
    size_t count;
    const char *cells[SRG_GRID_COLUMNS];
    char scratch[SRG_GRID_COLUMNS][SRG_NUMBER_MAX];
};

static char *next_cell(struct row *row)
{
    row->cells[row->count] = row->scratch[row->count];
    return row->scratch[row->count++];
}

static void add_count(struct row *row, uint64_t count)
{
    *srg_format_uint(next_cell(row), count) = '\0';
}

static void add_figure(struct row *row, double value, const char *unit)
{
    if (isnan(value))
        row->cells[row->count++] = "-";
    else
        *srg_format_readable(next_cell(row), value, srg_unit_find(unit)) = '\0';
}

static void add_runtimes(struct srg_grid *grid, const statreg_pipeline_report *report)
{
    static const char *const headings[] = {"node",    "calls",   "completed", "dropped",
                                           "calls/s", "mean",    "stddev",    "p99",
                                           "time",    "threads", "open",      "close"};

    srg_grid_add(grid, "", headings, sizeof headings / sizeof *headings);
    for (size_t i = 0; i < report->node_count; i++) {
        const struct statreg_node_report *node = &report->nodes[i];
        struct row row = {.count = 1, .cells = {node->name}};
        add_count(&row, node->calls);
        add_count(&row, node->completed);
        add_count(&row, node->dropped);
        add_figure(&row, node->rate, NULL);
        add_figure(&row, node->mean, "ns");
        add_figure(&row, node->stddev, "ns");
        add_figure(&row, node->p99, "ns");
        *srg_format_share(next_cell(&row), node->share, isnan(node->share) ? 0 : 1) = '\0';
        add_count(&row, node->threads);
        add_figure(&row, node->open_ns ? (double)node->open_ns : NAN, "ns");
        add_figure(&row, node->close_ns ? (double)node->close_ns : NAN, "ns");
        srg_grid_add(grid, "", row.cells, row.count);
    }
}

static void add_latency(struct srg_grid *grid, const char *prefix, const char *name,
                        const struct statreg_stat *stat)
{
    struct row row = {.count = 1, .cells = {name}};

    add_count(&row, stat->count);
    add_figure(&row, statreg_stat_mean(stat), "ns");
    add_figure(&row, statreg_stat_quantile(stat, 0.99), "ns");
    add_figure(&row, stat->count ? (double)stat->max : NAN, "ns");
    srg_grid_add(grid, prefix, row.cells, row.count);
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

static void put_table(struct srg_output *out, const statreg_pipeline_report *report,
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
    put_table(&out, report, add_runtimes);
    put_table(&out, report, add_latencies);
    put_warning(&out, "lookups that missed: ", report->misses);
    put_warning(&out, "misuses: ", report->misuses);
    srg_put(&out, "bottleneck: ");
    srg_put_terminal_text(&out, bottleneck);
    srg_put_char(&out, '\n');
    return srg_output_finish(&out);
}

/* A summary is one publish of the pipeline's reader, arranged by node. */
#include "pipeline/summary.h"

#include <math.h>
#include <statreg/reader.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/error.h"
#include "pipeline/pipeline.h"
#include "registry/entry.h"
#include "registry/process.h"

const char *srg_label_of(const struct statreg_stat *stat, const char *name)
{
    for (size_t i = 0; stat->options && i < stat->options->label_count; i++)
        if (strcmp(stat->options->labels[i].name, name) == 0)
            return stat->options->labels[i].value;
    return NULL;
}

/* The pipeline owns the key, so its reader always shows it. */
static struct statreg_stat stat_of(const statreg_pipeline_report *report,
                                   struct statreg_handle handle)
{
    struct statreg_stat stat = {0};
    statreg_snapshot_find(report->snapshot, srg_entry_text(handle.entry_), &stat);
    return stat;
}

static struct statreg_stat latency_of(const statreg_pipeline_report *report,
                                      statreg_histogram latency)
{
    static const struct statreg_options no_options;

    if (report->has_latencies)
        return stat_of(report, latency.handle);
    return (struct statreg_stat){
        .key = "", .name = "", .kind = STATREG_HISTOGRAM, .options = &no_options};
}

static uint64_t total_of(const statreg_pipeline_report *report, statreg_counter counter)
{
    return (uint64_t)stat_of(report, counter.handle).value;
}

static void describe_node(const statreg_pipeline_report *report, const struct srg_stage *node,
                          uint64_t active_ns, struct statreg_node_report *out)
{
    const struct statreg_stat spread = stat_of(report, node->spread.handle);
    uint32_t interval = srg_pipeline_interval(node->pipeline);

    out->runtime = stat_of(report, node->runtime.handle);
    out->input_latency = latency_of(report, node->input_latency);
    out->output_latency = latency_of(report, node->output_latency);
    out->name = srg_label_of(&out->runtime, "node");
    out->completed = out->runtime.count;
    out->threads = srg_thread_set_count(&node->threads, interval);
    out->rate = active_ns ? (double)out->completed * 1e9 / (double)active_ns : NAN;
    out->mean = statreg_stat_mean(&out->runtime);
    out->stddev = statreg_stat_stddev(&spread);
    out->p99 = statreg_stat_quantile(&out->runtime, 0.99);
    out->open_ns = stat_of(report, node->open_time.handle).value;
    out->close_ns = stat_of(report, node->close_time.handle).value;
}

/*
 * A call that ends just after the publish is neither completed nor unfinished, so the sum of the
 * two can fall short of an earlier summary's. Neither sum is ever too high, so the greater stands.
 * This runs before the publish, and gives the interval that the earlier sums belong to.
 */
static uint32_t recall_calls(statreg_pipeline_report *report, const statreg_pipeline *pipeline)
{
    srg_lock_publish();
    uint32_t interval = srg_pipeline_interval(pipeline);
    for (size_t i = 0; i < pipeline->node_count; i++)
        report->nodes[i].calls = pipeline->nodes[i].most_calls;
    srg_unlock_publish();
    return interval;
}

static void count_calls(statreg_pipeline_report *report, statreg_pipeline *pipeline,
                        uint32_t recalled_interval)
{
    srg_lock_publish();
    uint32_t interval = srg_pipeline_interval(pipeline);
    for (size_t i = 0; i < pipeline->node_count; i++) {
        struct srg_stage *node = &pipeline->nodes[i];
        struct statreg_node_report *out = &report->nodes[i];
        uint64_t calls = out->completed + srg_unfinished_count(&node->unfinished, interval);
        if (interval == recalled_interval) {
            calls = MAX(calls, out->calls);
            node->most_calls = MAX(calls, node->most_calls);
        }
        out->calls = calls;
        out->dropped = calls - out->completed;
    }
    srg_unlock_publish();
}

static void compare_nodes(statreg_pipeline_report *report)
{
    struct statreg_node_report *busiest = NULL;
    double total = 0, heaviest = 0;

    for (size_t i = 0; i < report->node_count; i++)
        total += statreg_stat_sum(&report->nodes[i].runtime);
    for (size_t i = 0; i < report->node_count; i++) {
        struct statreg_node_report *node = &report->nodes[i];
        double time = statreg_stat_sum(&node->runtime), load = time / (double)MAX(node->threads, 1);
        node->share = total > 0 ? time / total : NAN;
        if (load > heaviest) {
            heaviest = load;
            busiest = node;
        }
    }
    if (busiest)
        busiest->bottleneck = true;
}

static int fill_summary(statreg_pipeline_report *report, statreg_pipeline *pipeline)
{
    size_t inputs = 0;

    for (size_t i = 0; i < pipeline->node_count; i++)
        inputs += pipeline->nodes[i].input_count;
    if (!(report->snapshot = statreg_snapshot_new()) ||
        !(report->stream_latencies = calloc(MAX(inputs, 1), sizeof(struct statreg_stat))))
        return srg_no_memory();
    uint32_t interval = recall_calls(report, pipeline);
    int error = statreg_reader_publish(pipeline->reader, report->snapshot, 0);
    if (error)
        return error;

    uint64_t active_ns = srg_pipeline_active_ns(pipeline);
    struct statreg_stat *latency = report->stream_latencies;
    report->node_count = pipeline->node_count;
    report->has_latencies = pipeline->has_latencies;
    for (size_t i = 0; i < pipeline->node_count; i++) {
        const struct srg_stage *node = &pipeline->nodes[i];
        describe_node(report, node, active_ns, &report->nodes[i]);
        report->nodes[i].stream_latencies = latency;
        report->nodes[i].input_count = node->input_count;
        for (size_t j = 0; j < node->input_count; j++)
            *latency++ = latency_of(report, node->inputs[j].latency);
    }
    for (size_t i = 0; i < pipeline->stream_count; i++)
        if (pipeline->streams[i].history)
            report->misses += total_of(report, pipeline->streams[i].misses);
    report->misuses = total_of(report, pipeline->misuses);
    count_calls(report, pipeline, interval);
    compare_nodes(report);
    return 0;
}

statreg_pipeline_report *statreg_pipeline_report_new(statreg_pipeline *pipeline)
{
    if (!pipeline) {
        srg_fail(-EFAULT, "the pipeline is NULL");
        return NULL;
    }
    statreg_pipeline_report *report =
        calloc(1, sizeof *report + pipeline->node_count * sizeof *report->nodes);
    if ((report ? fill_summary(report, pipeline) : srg_no_memory()) == 0)
        return report;
    statreg_pipeline_report_free(report);
    return NULL;
}

void statreg_pipeline_report_free(statreg_pipeline_report *report)
{
    if (!report)
        return;
    statreg_snapshot_free(report->snapshot);
    free(report->stream_latencies);
    free(report);
}

const struct statreg_node_report *statreg_pipeline_report_at(const statreg_pipeline_report *report,
                                                             size_t node)
{
    return report && node < report->node_count ? &report->nodes[node] : NULL;
}

const statreg_snapshot *statreg_pipeline_report_snapshot(const statreg_pipeline_report *report)
{
    return report ? report->snapshot : NULL;
}

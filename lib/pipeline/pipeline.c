/* The life of a pipeline: its keys, pauses and resets. */
#include "pipeline/pipeline.h"

#include <statreg/clock.h>
#include <statreg/reader.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "export/number.h"
#include "pipeline/logbook.h"
#include "registry/registry.h"
#include "trace/hold.h"

enum label {
    PIPELINE,
    ID,
    NODE,
    STREAM,
    INPUT,
    LABELS
};

enum {
    DEFAULT_BUCKET_WIDTH = 1000000000
};

/* Opens keys until the first failure, which it keeps. */
struct opener {
    statreg_registry *registry;
    const struct statreg_pipeline_options *declared;
    struct statreg_label labels[LABELS];
    char input[SRG_NUMBER_MAX];
    int error;
};

static void open_key(struct opener *opener, struct statreg_handle *handle, enum statreg_kind kind,
                     const char *name, const char *help)
{
    struct statreg_options options = {.help = help,
                                      .unit = kind == STATREG_COUNTER ? NULL : "ns",
                                      .labels = opener->labels,
                                      .label_count = LABELS};

    /* One bucket would hold only a count and a sum, which the automatic buckets have too. */
    int64_t width = opener->declared->bucket_width;
    if (kind == STATREG_HISTOGRAM && (opener->declared->bucket_count > 1 || width < 0)) {
        options.bucket_width = width ? width : DEFAULT_BUCKET_WIDTH;
        options.bucket_count = opener->declared->bucket_count;
    }
    if (!opener->error)
        opener->error = srg_open_handle(handle, opener->registry, kind, name, &options);
}

static int64_t count_threads(void *context)
{
    const struct srg_stage *node = context;
    return (int64_t)srg_thread_set_count(&node->threads, srg_pipeline_interval(node->pipeline));
}

static void open_node(struct opener *opener, struct srg_stage *node)
{
    const struct statreg_options threads = {.help = "Threads that ran the node since the reset",
                                            .labels = opener->labels,
                                            .label_count = LABELS};

    opener->labels[NODE].value = node->name;
    opener->labels[STREAM].value = "";
    open_key(opener, &node->calls.handle, STATREG_COUNTER, "pipeline/calls", "Calls begun");
    open_key(opener, &node->runtime.handle, STATREG_HISTOGRAM, "pipeline/runtime",
             "From a call's start to its end");
    open_key(opener, &node->spread.handle, STATREG_STDDEV, "pipeline/spread",
             "The runtime, with its variance");
    open_key(opener, &node->open_time.handle, STATREG_GAUGE, "pipeline/open_time",
             "How long the node took to open");
    open_key(opener, &node->close_time.handle, STATREG_GAUGE, "pipeline/close_time",
             "How long the node took to close");
    if (!opener->error &&
        !(node->thread_gauge = statreg_watch_new(opener->registry, "pipeline/threads", &threads,
                                                 count_threads, node)))
        opener->error = statreg_last_error_code();
    if (!node->pipeline->has_latencies)
        return;

    open_key(opener, &node->input_latency.handle, STATREG_HISTOGRAM, "pipeline/input_latency",
             "From the oldest input's origin to a call's start");
    open_key(opener, &node->output_latency.handle, STATREG_HISTOGRAM, "pipeline/output_latency",
             "From the oldest input's origin to a call's end");
    for (size_t i = 0; i < node->input_count; i++) {
        *srg_format_uint(opener->input, i) = '\0';
        opener->labels[INPUT].value = node->inputs[i].is_repeat ? opener->input : "";
        opener->labels[STREAM].value = node->pipeline->streams[node->inputs[i].stream].name;
        open_key(opener, &node->inputs[i].latency.handle, STATREG_HISTOGRAM,
                 "pipeline/stream_latency", "From a packet's production to its consumer's start");
    }
    opener->labels[INPUT].value = "";
}

static bool open_keys(statreg_pipeline *pipeline, const struct statreg_pipeline_options *declared,
                      const char *id)
{
    struct opener opener = {
        .registry = pipeline->registry,
        .declared = declared,
        .labels = {
            {"pipeline", pipeline->name}, {"id", id}, {"node", ""}, {"stream", ""}, {"input", ""}}};

    open_key(&opener, &pipeline->misuses.handle, STATREG_COUNTER, "pipeline/misuses",
             "Calls to the library that did not fit the topology");
    for (size_t i = 0; i < pipeline->stream_count; i++) {
        opener.labels[STREAM].value = pipeline->streams[i].name;
        if (pipeline->streams[i].history)
            open_key(&opener, &pipeline->streams[i].misses.handle, STATREG_COUNTER,
                     "pipeline/misses", "Lookups that found no stamp");
    }
    for (size_t i = 0; i < pipeline->node_count; i++)
        open_node(&opener, &pipeline->nodes[i]);
    return !opener.error;
}

/* Under the publish lock, as the reader is reset or its registry restarted. */
static void start_interval(void *owner, uint64_t now_ns)
{
    statreg_pipeline *pipeline = owner;
    uint64_t old = __atomic_load_n(&pipeline->stopwatch, __ATOMIC_RELAXED);

    __atomic_fetch_add(&pipeline->interval, 1, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&pipeline->stopwatch, &old, old & 1 ? 1 : now_ns << 1, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    for (size_t i = 0; i < pipeline->node_count; i++)
        pipeline->nodes[i].most_calls = 0;
}

/* Labels are sorted, so `id` comes first; and in a value, quotes are escaped. */
static bool open_pipeline_reader(statreg_pipeline *pipeline, const char *id)
{
    char text[SRG_NUMBER_MAX + sizeof "pipeline/*{id=\"\",*"];
    const char *pattern = text;

    stpcpy(stpcpy(stpcpy(text, "pipeline/*{id=\""), id), "\",*");
    pipeline->reader = statreg_reader_new(
        pipeline->registry,
        &(struct statreg_reader_options){.patterns = &pattern, .pattern_count = 1});
    if (!pipeline->reader)
        return false;
    pipeline->stopwatch = statreg_now() << 1;
    srg_lock_publish();
    pipeline->reader->owner = pipeline;
    pipeline->reader->interval_began = start_interval;
    srg_unlock_publish();
    return true;
}

statreg_pipeline *statreg_pipeline_new(statreg_registry *registry, const char *name,
                                       const struct statreg_pipeline_options *options)
{
    static uint64_t last_id, streams_declared;
    char id[SRG_NUMBER_MAX];
    statreg_pipeline *pipeline = registry ? calloc(1, sizeof *pipeline) : NULL;

    if (!pipeline) {
        (void)(registry ? srg_no_memory() : srg_no_registry());
        return NULL;
    }
    pipeline->registry = registry;
    pipeline->interval = 1;
    if (srg_pipeline_connect(pipeline, name, options) == 0) {
        pipeline->id = __atomic_add_fetch(&last_id, 1, __ATOMIC_RELAXED);
        pipeline->first_stream =
            __atomic_fetch_add(&streams_declared, pipeline->stream_count, __ATOMIC_RELAXED);
        pipeline->has_latencies = !options->no_latencies;
        *srg_format_uint(id, pipeline->id) = '\0';
        if (open_keys(pipeline, options, id) && open_pipeline_reader(pipeline, id)) {
            srg_list_pipeline(pipeline);
            return pipeline;
        }
    }
    statreg_pipeline_free(pipeline);
    return NULL;
}

static void release_node(struct srg_stage *node)
{
    statreg_watch_free(node->thread_gauge);
    statreg_release(&node->calls.handle);
    statreg_release(&node->runtime.handle);
    statreg_release(&node->spread.handle);
    statreg_release(&node->input_latency.handle);
    statreg_release(&node->output_latency.handle);
    statreg_release(&node->open_time.handle);
    statreg_release(&node->close_time.handle);
    for (size_t i = 0; i < node->input_count; i++)
        statreg_release(&node->inputs[i].latency.handle);
    free(node->inputs);
}

void statreg_pipeline_free(statreg_pipeline *pipeline)
{
    if (!pipeline)
        return;
    srg_unlist_pipeline(pipeline);
    srg_release_spans_of(pipeline);
    statreg_reader_free(pipeline->reader);
    for (size_t i = 0; i < pipeline->node_count; i++)
        release_node(&pipeline->nodes[i]);
    for (size_t i = 0; i < pipeline->stream_count; i++) {
        statreg_release(&pipeline->streams[i].misses.handle);
        free(pipeline->streams[i].history);
    }
    statreg_release(&pipeline->misuses.handle);
    free(pipeline->nodes);
    free(pipeline->streams);
    free(pipeline);
}

uint64_t statreg_pipeline_id(const statreg_pipeline *pipeline)
{
    return pipeline ? pipeline->id : 0;
}

/* Pauses a running stopwatch, or resumes a paused one. */
static uint64_t toggled(uint64_t stopwatch)
{
    return ((statreg_now() - (stopwatch >> 1)) << 1) | (~stopwatch & 1);
}

static void set_paused(statreg_pipeline *pipeline, bool paused)
{
    uint64_t old = __atomic_load_n(&pipeline->stopwatch, __ATOMIC_RELAXED);

    while ((old & 1) != paused &&
           !__atomic_compare_exchange_n(&pipeline->stopwatch, &old, toggled(old), true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

void statreg_pipeline_pause(statreg_pipeline *pipeline)
{
    if (pipeline)
        set_paused(pipeline, true);
}

void statreg_pipeline_resume(statreg_pipeline *pipeline)
{
    if (pipeline)
        set_paused(pipeline, false);
}

uint64_t srg_pipeline_active_ns(const statreg_pipeline *pipeline)
{
    uint64_t stopwatch = __atomic_load_n(&pipeline->stopwatch, __ATOMIC_RELAXED);
    uint64_t stopped = stopwatch & 1 ? stopwatch : toggled(stopwatch);

    return (int64_t)stopped < 0 ? 0 : stopped >> 1; /* negative if the clock stepped back */
}

int statreg_pipeline_reset(statreg_pipeline *pipeline)
{
    if (!pipeline)
        return srg_fail(-EFAULT, "the pipeline is NULL");
    statreg_snapshot *discarded = statreg_snapshot_new();
    if (!discarded)
        return srg_no_memory();

    int error = statreg_reader_publish(pipeline->reader, discarded, STATREG_RESET);
    statreg_snapshot_free(discarded);
    return error;
}

/* A pipeline and its latest report, for each test. Times are in microseconds. */
#ifndef TEST_PIPELINE_COMMON_H
#define TEST_PIPELINE_COMMON_H

#include "support.h"

#define US INT64_C(1000)
#define WITH_PIPELINE(name) cmocka_unit_test_setup_teardown(name, fixture_setup, free_pipeline)

#define LIST(items, count, type, ...) \
    .items = (const type[]){__VA_ARGS__}, .count = COUNT_OF(((const type[]){__VA_ARGS__}))
#define NODES(...) LIST(nodes, node_count, struct statreg_pipeline_node, __VA_ARGS__)
#define STREAMS(...) LIST(streams, stream_count, struct statreg_stream, __VA_ARGS__)
#define INPUTS(...) LIST(inputs, input_count, struct statreg_input, __VA_ARGS__)
#define OPTIONS(...) (&(const struct statreg_pipeline_options){__VA_ARGS__})

/* Node 0 sends stream 0 to node 1. */
#define CHAIN(kept)                                                             \
    NODES({.name = "source"}, {.name = "sink", INPUTS({.stream = "packets"})}), \
        STREAMS({.name = "packets", .producer = "source", .history = (kept)})

#define assert_samples(stat, samples, total_us) \
    (assert_int_equal((stat).count, (samples)), assert_int_equal((stat).sum.low, US * (total_us)))

static statreg_pipeline *pipeline;
static statreg_pipeline_report *report;

static inline void declare(const struct statreg_pipeline_options *options)
{
    if (!(pipeline = statreg_pipeline_new(registry, "p", options)))
        fail_msg("%s", statreg_last_error());
}

static inline int free_pipeline(void **state)
{
    statreg_pipeline_report_free(report);
    statreg_pipeline_free(pipeline);
    report = NULL;
    pipeline = NULL;
    return fixture_teardown(state);
}

/* Takes a new report. Its nodes are valid until the next. */
static inline const struct statreg_node_report *reported(size_t node)
{
    statreg_pipeline_report_free(report);
    assert_non_null(report = statreg_pipeline_report_new(pipeline));
    return statreg_pipeline_report_at(report, node);
}

/* One of the pipeline's own stats, as any reader of the registry sees it. */
static inline struct statreg_stat published(const char *name, const char *labels_after_id)
{
    char key[256];

    snprintf(key, sizeof key, "pipeline/%s{id=\"%llu\",%s}", name,
             (unsigned long long)statreg_pipeline_id(pipeline), labels_after_id);
    publish(0);
    return stat_of(key);
}

static inline void at(int64_t time_us)
{
    fake_now_ns = (uint64_t)(time_us * US);
}

static inline statreg_call run(size_t node, int64_t start_us, int64_t end_us,
                               const statreg_stamp *inputs, size_t input_count)
{
    at(start_us);
    statreg_call call = statreg_call_begin(pipeline, node, inputs, input_count);
    at(end_us);
    statreg_call_end(&call);
    return call;
}

static inline bool is_empty(statreg_stamp stamp)
{
    return memcmp(&stamp, &(statreg_stamp){0}, sizeof stamp) == 0;
}

#endif

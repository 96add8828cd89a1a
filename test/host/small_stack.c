/* The library's calls on the least stack that a thread can have, with the longest names. */
#include <unistd.h>

#include "support.h"

#if HAS_LOADER
#include <statreg/load.h>
#endif

/* CMocka's assertions do not work in another thread. */
static const char *first_failure;
#define CHECK(condition) (void)((condition) || first_failure || (first_failure = #condition))
#define OK(call) CHECK((call) == 0)

static char long_name[STATREG_MAX_KEY - 100];
static FILE *output;

static void run(void *(*calls)(void *))
{
    memset(long_name, 'n', sizeof long_name - 1);
    first_failure = NULL;
    assert_non_null(output = tmpfile());
    run_on_least_stack(calls);
    assert_ok(fclose(output));
    if (first_failure)
        fail_msg("%s", first_failure);
}

STAT_GROUP(every_kind, STAT_EXPORTED(counter), STAT_AVG_EXPORTED(avg),
           STAT_STDDEV_EXPORTED(stddev, .unit = "ns"), STAT_DETAILED_EXPORTED(detailed),
           STAT_HISTOGRAM_EXPORTED(histogram), STAT_STATIC(gauge, .range = true),
           STAT_STATIC_REAL(real, .range = true));

static void record_every_kind(statreg_registry *into)
{
    struct every_kind stats;

    OK(every_kind_init_in(&stats, into, long_name, &(struct statreg_label){"a", "b"}, 1));
    OK(statreg_set_details(&stats.detailed, (const char *[]){u8"\u65e5\u672c"}, 1));
    STAT_EVENT(stats, counter);
    STAT_EVENT(stats, avg, 1);
    STAT_EVENT(stats, stddev, 2);
    STAT_EVENT(stats, detailed, 3, 0);
    STAT_EVENT(stats, histogram, 4);
    STAT_EVENT(stats, gauge, -5);
    STAT_EVENT(stats, real, 1.2345e-300);
    every_kind_release(&stats);
    statreg_region_record(statreg_region_named(into, "region"), 6);
}

static int64_t read_level(void *context)
{
    return context != NULL;
}

static int visit_flat(void *visits, const char *flat_key, const int64_t *value)
{
    *(int *)visits += flat_key && value;
    return 0;
}

static void *record_and_publish(void *unused)
{
    statreg_family *family =
        statreg_family_new(registry, STATREG_AVG, "family", (const char *[]){"label"}, 1, NULL);
    statreg_watch *watch = statreg_watch_new(registry, "watch", NULL, read_level, NULL);
    statreg_reader *reader = statreg_reader_new(registry, NULL);
    int64_t value;
    int visits = 0;

    CHECK(family && watch && reader);
    record_every_kind(registry);
    statreg_avg_record(statreg_avg_in(family, (const char *[]){long_name}), 1);
    OK(statreg_add(registry, long_name, 1));
    OK(statreg_reader_publish(reader, snapshot, STATREG_RESET));
    OK(statreg_update(registry, snapshot));
    OK(statreg_publish(registry, snapshot, 0));
    CHECK(statreg_snapshot_get(snapshot, long_name, &value) == 0 && value == 2);
    CHECK(statreg_snapshot_each_flat(snapshot, visit_flat, &visits) == 0 && visits > 0);
    OK(statreg_restart(registry));
    statreg_reader_free(reader);
    statreg_watch_free(watch);
    statreg_family_free(family);
    return unused;
}

static void *combine(void *unused)
{
    statreg_snapshot *earlier = statreg_snapshot_new();
    statreg_builder *builder = statreg_builder_new();
    struct statreg_stat stat;

    record_every_kind(registry);
    OK(statreg_publish(registry, snapshot, 0));
    OK(statreg_snapshot_copy(earlier, snapshot));
    OK(statreg_snapshot_merge(snapshot, earlier));
    OK(statreg_snapshot_subtract(snapshot, earlier));
    OK(statreg_snapshot_filter(snapshot, (const char *[]){"!*[z]*"}, 1));
    for (size_t i = 0; statreg_snapshot_at(snapshot, i, &stat) == 0; i++) {
        OK(statreg_builder_add(builder, &stat));
        OK(statreg_builder_merge(builder, &stat));
    }
    stat = (struct statreg_stat){.name = "region", .kind = STATREG_COUNTER};
    CHECK(statreg_builder_merge(builder, &stat) == -EPROTOTYPE);
    OK(statreg_builder_finish(builder, earlier));
    statreg_builder_free(builder);

    statreg_window *ticked = statreg_window_new(registry, NULL),
                   *fed = statreg_window_new(NULL, NULL);
    for (int i = 0; i < 2; i++) {
        OK(statreg_window_tick(ticked));
        OK(statreg_window_read(ticked, 0, earlier));
        OK(statreg_window_add(fed, earlier));
    }
    statreg_window_free(ticked);
    statreg_window_free(fed);
    statreg_snapshot_free(earlier);
    return unused;
}

#if HAS_LOADER
static void write_and_load(enum statreg_format format)
{
    FILE *file = tmpfile();

    OK(statreg_snapshot_write(snapshot, format, file));
    OK(fseek(file, 0, SEEK_SET));
    OK(statreg_load("file", file, snapshot, NULL));
    OK(fclose(file));
}
#endif

static void *profile_and_write(void *unused)
{
    const char *cell = u8"\u00e9";

    record_every_kind(statreg_global());
    OK(statreg_set_metadata("name", long_name));
    statreg_scope_begin(long_name);
    statreg_scope_end("another");
    statreg_fiber *fiber = statreg_fiber_new();
    statreg_fiber_switch(fiber);
    statreg_scope_begin_under(statreg_scope_path(), "measured", STATREG_SCOPE_CPU);
    statreg_fiber_free(fiber);
    statreg_scope_end(long_name);
    OK(statreg_publish(statreg_global(), snapshot, 0));
    for (enum statreg_format format = STATREG_TABLE; format <= STATREG_FOLDED; format++)
        OK(statreg_snapshot_write(snapshot, format, output));
    OK(statreg_snapshot_write_table(snapshot, (size_t[]){0, 1}, 2, output));
    OK(statreg_write_row(&(struct statreg_column){0}, &cell, 1, STATREG_TABLE, output));
    CHECK(statreg_write_text(cell, output) > 0);
#if HAS_LOADER
    write_and_load(STATREG_JSON);
    write_and_load(STATREG_TIMERS_JSON);
#endif
    OK(statreg_profile_reset(statreg_global()));
    return unused;
}

static void *run_pipeline(void *unused)
{
    const struct statreg_pipeline_options options = {
        .nodes =
            &(struct statreg_pipeline_node){u8"n\u0153ud", &(struct statreg_input){.stream = "in"},
                                            .input_count = 1},
        .node_count = 1,
        .streams = &(struct statreg_stream){.name = "in"},
        .stream_count = 1,
    };
    statreg_pipeline *pipeline = statreg_pipeline_new(registry, "pipeline", &options);
    statreg_stamp stamp = statreg_pipeline_feed(pipeline, 0);
    statreg_call call = statreg_call_begin(pipeline, 0, &stamp, 1);

    statreg_call_end(&call);
    statreg_pipeline_report *report = statreg_pipeline_report_new(pipeline);
    OK(statreg_pipeline_report_write(report, output));
    OK(statreg_pipeline_reset(pipeline));
    statreg_pipeline_report_free(report);
    statreg_pipeline_free(pipeline);
    return unused;
}

static void *trace_and_write(void *unused)
{
    statreg_capture *capture = statreg_capture_new();
    statreg_device *device = statreg_device_new("device", 1000);
    statreg_graph *graph = statreg_graph_new(100);
    struct statreg_timeline_sink sink = statreg_graph_sink(graph);
    statreg_timeline *timeline =
        statreg_timeline_new(&(struct statreg_timeline_options){&sink, 1, .trace = true});

    OK(statreg_trace_start(0));
    statreg_id network = statreg_timeline_named(timeline, "net", "network");
    OK(statreg_timeline_end(timeline, statreg_timeline_begin_inference(timeline, network)));
    OK(statreg_timeline_commit(timeline));
    OK(statreg_trace_name_thread("small"));
    statreg_span_end(statreg_span_begin("span"));
    statreg_flow_end(statreg_flow_begin("flow"));
    statreg_trace_counter("counter", 1.2345e300);
    OK(statreg_device_calibrate(device, 0, statreg_now()));
    OK(statreg_device_span(device, "kernel", 1, 2));
    statreg_trace_stop();
    CHECK(statreg_capture_take(capture) == 0 && statreg_capture_count(capture) > 0);
    OK(statreg_capture_write(capture, output));
    OK(statreg_graph_write(graph, output));
    OK(statreg_timeline_free(timeline));
    statreg_graph_free(graph);
    statreg_device_free(device);
    statreg_capture_free(capture);
    return unused;
}

static int visit_scope(void *visits, const struct statreg_open_scope *scope)
{
    *(int *)visits += strcmp(scope->name, long_name) == 0;
    return 0;
}

static char live_directory[] = "/tmp/statreg-stack-XXXXXX";

const char *statreg_choose_live_directory(const char *from_environment)
{
    return from_environment ? mkdtemp(live_directory) : NULL;
}

static void *read_from_outside(void *unused)
{
    struct statreg_live_info info = {0};
    statreg_capture *capture = statreg_capture_new();
    int visits = 0;

    OK(statreg_trace_start(0));
    record_every_kind(statreg_global());
    statreg_trace_instant(long_name);
    statreg_scope_begin(long_name);
    OK(statreg_watch_process(statreg_global()));
    OK(statreg_publish(statreg_global(), snapshot, 0));
    CHECK(statreg_live_status() == 1);
    statreg_live *own = statreg_live_open_process(getpid());
    OK(statreg_live_get_info(own, &info));
    statreg_live *live = statreg_live_open(info.path);
    OK(statreg_live_read(live, snapshot));
    OK(statreg_live_read(live, snapshot));
    CHECK(statreg_live_capture(live, capture) == 0 && statreg_capture_count(capture) > 0);
    CHECK(statreg_live_each_scope(live, visit_scope, &visits) == 0 && visits == 1);
    CHECK(!statreg_live_open(long_name));
    CHECK(info.path && unlink(info.path) == 0 && rmdir(live_directory) == 0);
    statreg_live_close(live);
    statreg_live_close(own);
    statreg_capture_free(capture);
    return unused;
}

TEST(a_live_file_is_read)
{
    if (getenv("STATREG_LIVE"))
        run(read_from_outside);
    else
        assert_int_equal(statreg_live_status(), 0);
}

TEST(stats_are_recorded_and_published)
{
    run(record_and_publish);
}

TEST(snapshots_are_combined)
{
    run(combine);
}

TEST(a_profile_is_written_in_every_format)
{
    run(profile_and_write);
}

TEST(a_pipeline_is_run_and_written)
{
    run(run_pipeline);
}

TEST(a_trace_is_taken_and_written)
{
    run(trace_and_write);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(a_profile_is_written_in_every_format),
        WITH_FIXTURE(stats_are_recorded_and_published),
        WITH_FIXTURE(snapshots_are_combined),
        WITH_FIXTURE(a_pipeline_is_run_and_written),
        WITH_FIXTURE(a_trace_is_taken_and_written),
        WITH_FIXTURE(a_live_file_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

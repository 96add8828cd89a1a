/* The rotating log. */
#include <sys/stat.h>

#include "common.h"

#define LOG .type = STATREG_SINK_TRACE_LOG, .target = "log"

static void record_write(int number)
{
    char name[32];
    snprintf(name, sizeof name, "write %d", number);
    statreg_trace_instant(name);
}

static void assert_holds(const char *path, int first, int last)
{
    for (int number = 0; number < 32; number++) {
        char quoted[32];
        snprintf(quoted, sizeof quoted, "\"write %d\"", number);
        assert_int_equal(strstr(text_of(path), quoted) != NULL, number >= first && number <= last);
    }
}

/* Pushes the events of earlier tests out of the ring. */
static void start_recorder(void)
{
    assert_ok(statreg_trace_start(16));
    for (int i = 0; i < 16; i++)
        statreg_trace_instant("filler");
}

TEST(write_20_starts_file_0_afresh)
{
    start_recorder();
    start(NEVER_MS, {LOG, .writes_per_file = 10, .file_count = 2});
    for (int number = 0; number <= 20; number++) {
        record_write(number);
        assert_ok(flush());
        assert_ok(flush()); /* nothing is new, so this is no write */
        assert_holds("log.0.json", number < 20 ? 0 : 20, number < 10 || number == 20 ? number : 9);
        assert_holds("log.1.json", 10, number < 20 ? number : 19);
    }
    assert_int_equal(count_files("log.*"), 3);
}

TEST(a_flow_is_joined_across_the_writes_of_a_file)
{
    start_recorder();
    start(NEVER_MS, {LOG});
    statreg_token token = statreg_flow_begin("hop");
    assert_ok(flush());
    assert_null(strstr(text_of("log.0.json"), "\"hop\""));
    statreg_flow_end(token);
    assert_ok(stop());
    assert_non_null(strstr(text_of("log.0.json"), "\"ph\":\"f\""));
}

TEST(a_failed_write_is_made_later_and_what_was_overwritten_meanwhile_is_counted)
{
    start_recorder();
    start(NEVER_MS, {LOG, .writes_per_file = 1, .file_count = 3});
    assert_ok(flush());
    assert_ok(mkdir("log.1.json", 0700));
    for (int number = 0; number < 21; number++) {
        record_write(number);
        assert_int_equal(flush(), -EISDIR);
    }
    assert_ok(rmdir("log.1.json"));
    assert_ok(stop());
    assert_holds("log.1.json", 0, 0);
    assert_holds("log.2.json", 5, 20);
    assert_non_null(strstr(text_of("log.2.json"), "\"lost_events\":4,"));
    publish(0);
    assert_flat("statreg/reporter/failures{sink=\"trace_log\"}", 21);
}

TEST(a_restart_takes_a_missing_file_or_else_the_oldest)
{
    for (int number = 0; number < 4; number++) {
        if (number == 3)
            assert_ok(utimensat(AT_FDCWD, "log.1.json", (struct timespec[2]){0}, 0));
        start_recorder();
        record_write(number);
        start(NEVER_MS, {LOG, .file_count = 3});
        assert_ok(stop());
    }
    assert_holds("log.0.json", 0, 0);
    assert_holds("log.1.json", 3, 3);
    assert_holds("log.2.json", 2, 2);
}

TEST(the_interval_writes_under_the_pid)
{
    char path[64];
    snprintf(path, sizeof path, "log-%d-x.0.json", getpid());
    start_recorder();
    start(1, {.type = STATREG_SINK_TRACE_LOG, .target = "log-%p-x"});
    record_write(7);
    while (!strstr(text_of(path), "\"write 7\""))
        usleep(1000);
    assert_holds(path, 7, 7);
}

static statreg_pipeline *new_pipeline(const char *name)
{
    const struct statreg_pipeline_node node = {.name = "node"};
    return statreg_pipeline_new(
        registry, name, &(struct statreg_pipeline_options){.nodes = &node, .node_count = 1});
}

static bool describes(const char *path, const char *pipeline)
{
    char member[64];
    snprintf(member, sizeof member, "\"pipeline\":\"%s\"", pipeline);
    return strstr(text_of(path), member);
}

TEST(a_file_describes_the_pipelines_whose_events_it_may_hold)
{
    start_recorder();
    statreg_pipeline *lasting = new_pipeline("lasting");
    start(NEVER_MS, {LOG, .writes_per_file = 2, .file_count = 3});
    for (int number = 0; number < 6; number++) {
        if (number == 0 || number == 2)
            statreg_pipeline_free(new_pipeline(number ? "second" : "first"));
        record_write(number);
        assert_ok(flush());
    }
    for (int file = 0; file < 3; file++) {
        char path[32];
        snprintf(path, sizeof path, "log.%d.json", file);
        assert_true(describes(path, "lasting"));
        assert_int_equal(describes(path, "first"), file == 0);
        assert_int_equal(describes(path, "second"), file == 1);
    }
    statreg_pipeline_free(lasting);
}

TEST(a_call_that_hangs_is_written_once)
{
    start_recorder();
    statreg_pipeline *pipeline = new_pipeline("p");
    start(NEVER_MS, {LOG, .writes_per_file = 1, .file_count = 4});
    assert_ok(flush());
    statreg_call_begin(pipeline, 0, NULL, 0);
    for (int i = 0; i < 3; i++)
        assert_ok(flush());
    assert_non_null(strstr(text_of("log.1.json"), "\"unfinished\""));
    assert_int_equal(count_files("log.*.json"), 2);

    statreg_pipeline_free(pipeline);
    record_write(0);
    assert_ok(flush());
    assert_holds("log.2.json", 0, 0);
    assert_null(strstr(text_of("log.2.json"), "\"unfinished\""));
}

TEST(descriptions_of_freed_pipelines_are_bounded)
{
    /* Each byte of these names is written as six, so one description takes about 0.7 MiB. */
    enum {
        INPUTS = 256,
        STREAMS = 4
    };
    static struct statreg_input inputs[INPUTS * STREAMS];
    static char names[STREAMS][STATREG_MAX_PIPELINE_NAME + 1];
    struct statreg_stream streams[STREAMS];
    for (size_t i = 0; i < STREAMS; i++)
        streams[i] = (struct statreg_stream){.name = memset(names[i], '<', sizeof *names - 1 - i)};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        inputs[i].stream = names[i % STREAMS];
    const struct statreg_pipeline_options options = {
        .nodes = &(struct statreg_pipeline_node){.name = "n",
                                                 .inputs = inputs,
                                                 .input_count = COUNT_OF(inputs)},
        .node_count = 1,
        .streams = streams,
        .stream_count = STREAMS,
        .no_latencies = true};

    start(NEVER_MS, {LOG});
    for (int i = 0; i < 25; i++)
        statreg_pipeline_free(statreg_pipeline_new(registry, "wide", &options));
    assert_ok(statreg_publish(statreg_global(), snapshot, 0));
    assert_flat("statreg/dropped/declarations", 25 - 22);
}

static void *free_a_pipeline(void *unused)
{
    statreg_pipeline *pipeline = new_pipeline("small");
    statreg_pipeline_ready(pipeline, 0);
    statreg_call call = statreg_call_begin(pipeline, 0, NULL, 0);
    statreg_call_end(&call);
    statreg_pipeline_free(pipeline);
    return unused;
}

TEST(a_pipeline_is_described_on_the_least_stack)
{
    start_recorder();
    start(NEVER_MS, {LOG});
    run_on_least_stack(free_a_pipeline);
    assert_ok(stop());
    assert_true(describes("log.0.json", "small"));
}

static void churn_pipelines(void *context, size_t thread)
{
    (void)context;
    (void)thread;
    for (int i = 0; i < 50; i++) {
        statreg_pipeline *pipeline = new_pipeline("brief");
        statreg_call call = statreg_call_begin(pipeline, 0, NULL, 0);
        statreg_call_end(&call);
        statreg_pipeline_free(pipeline);
    }
}

static void flush_meanwhile(void *context)
{
    (void)context;
    assert_ok(flush());
}

TEST(pipelines_come_and_go_while_the_log_is_written)
{
    start_recorder();
    start(NEVER_MS, {LOG, .writes_per_file = 1, .file_count = 1});
    run_threads(2, churn_pipelines, flush_meanwhile, NULL);
    assert_ok(stop());
    assert_true(describes("log.0.json", "brief"));
}

static void use_a_pipeline(void)
{
    free_a_pipeline(NULL);
}

TEST(a_fork_during_a_write_leaves_the_child_its_pipelines)
{
    enum {
        PIPELINES = 20,
        FORKS = 30
    };
    statreg_pipeline *pipelines[PIPELINES];
    for (size_t i = 0; i < PIPELINES; i++)
        pipelines[i] = new_pipeline("lasting");
    start_recorder();
    start(1, {LOG, .writes_per_file = 1});
    for (int i = 0; i < FORKS; i++) {
        record_write(i);
        usleep(100 * (unsigned)(i % 10));
        in_child(use_a_pipeline);
    }
    assert_ok(stop());
    for (size_t i = 0; i < PIPELINES; i++)
        statreg_pipeline_free(pipelines[i]);
}

TEST(bad_options_are_refused)
{
    assert_int_equal(try_start(1, {LOG, .writes_per_file = 101}), -EINVAL);
    assert_int_equal(try_start(1, {.type = STATREG_SINK_TRACE_LOG}), -EINVAL);
    assert_int_equal(try_start(1, {.type = STATREG_SINK_TRACE_LOG, .target = "no/log"}), -ENOENT);
    assert_int_equal(try_start(1, {LOG}, {LOG}), -EBUSY);
}

TEST(the_environment_starts_the_recorder)
{
    start_recorder();
    statreg_trace_stop();
    setenv("STATREG_TRACE_LOG", "log", 1);
    setenv("STATREG_TRACE_FILES", "4294967296", 1);
    assert_int_equal(statreg_reporter_start_from_env(&reporter, registry), -EINVAL);
    assert_non_null(strstr(statreg_last_error(), "STATREG_TRACE_FILES"));
    unsetenv("STATREG_TRACE_FILES");
    setenv("STATREG_TRACE_RING_EVENTS", "3", 1);
    assert_int_equal(statreg_reporter_start_from_env(&reporter, registry), -EINVAL);
    assert_null(reporter);
    assert_int_equal(count_files("log.*"), 0);
    unsetenv("STATREG_TRACE_RING_EVENTS");
    record_write(0);
    assert_ok(statreg_reporter_start_from_env(&reporter, registry));
    record_write(1);
    assert_ok(stop());
    assert_holds("log.0.json", 1, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_DIRECTORY(write_20_starts_file_0_afresh),
        IN_DIRECTORY(a_flow_is_joined_across_the_writes_of_a_file),
        IN_DIRECTORY(a_failed_write_is_made_later_and_what_was_overwritten_meanwhile_is_counted),
        IN_DIRECTORY(a_restart_takes_a_missing_file_or_else_the_oldest),
        IN_DIRECTORY(the_interval_writes_under_the_pid),
        IN_DIRECTORY(a_file_describes_the_pipelines_whose_events_it_may_hold),
        IN_DIRECTORY(a_call_that_hangs_is_written_once),
        IN_DIRECTORY(descriptions_of_freed_pipelines_are_bounded),
        IN_DIRECTORY(a_pipeline_is_described_on_the_least_stack),
        IN_DIRECTORY(pipelines_come_and_go_while_the_log_is_written),
        IN_DIRECTORY(a_fork_during_a_write_leaves_the_child_its_pipelines),
        IN_DIRECTORY(bad_options_are_refused),
        IN_DIRECTORY(the_environment_starts_the_recorder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

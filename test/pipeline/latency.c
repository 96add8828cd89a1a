/* Known answers, on a clock that the test moves. */
#include "common.h"

static void start(const struct statreg_pipeline_options *options)
{
    use_fake_clock();
    at(0);
    declare(options);
}

static statreg_stamp output_of(statreg_call call, size_t stream)
{
    return statreg_call_output(&call, stream);
}

TEST(fixed_width_buckets)
{
    start(OPTIONS(NODES({.name = "a"}), .bucket_width = 100 * US, .bucket_count = 3));
    run(0, 0, 30, NULL, 0);
    run(0, 100, 200, NULL, 0);
    run(0, 200, 700, NULL, 0);

    const struct statreg_stat *runtime = &reported(0)->runtime;
    assert_samples(*runtime, 3, 630);
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(statreg_stat_bin(runtime, i), 1);
}

TEST(the_buckets_that_mediapipe_has_by_default)
{
    start(OPTIONS(NODES({.name = "a"}), .bucket_count = 3));
    assert_int_equal(statreg_stat_bucket_bound(&reported(0)->runtime, 0), 999999999);

    for (size_t buckets = 0; buckets <= 1; buckets++) {
        statreg_pipeline_free(pipeline);
        declare(OPTIONS(NODES({.name = "a"}), .bucket_width = 1000000000, .bucket_count = buckets));
        run(0, 0, 30, NULL, 0);
        run(0, 100, 2000100, NULL, 0);
        assert_samples(reported(0)->runtime, 2, 2000030);
    }
}

TEST(each_input_from_one_stream_has_its_own_latency)
{
    start(OPTIONS(NODES({.name = "a", INPUTS({.stream = "x"}, {.stream = "x"})}, {.name = "b"}),
                  STREAMS({.name = "x", .producer = "b"})));
    const statreg_stamp inputs[2] = {output_of(run(1, 100, 200, NULL, 0), 0),
                                     output_of(run(1, 300, 400, NULL, 0), 0)};
    run(0, 1000, 1100, inputs, 2);

    const struct statreg_node_report *node = reported(0);
    assert_samples(node->stream_latencies[0], 1, 800);
    assert_samples(node->stream_latencies[1], 1, 600);
    assert_samples(node->input_latency, 1, 900);
    assert_samples(
        published("stream_latency", "input=\"1\",node=\"a\",pipeline=\"p\",stream=\"x\""), 1, 600);
    assert_int_equal(published("calls", "node=\"b\",pipeline=\"p\"").value, 2);
}

TEST(a_source_and_a_consumer_with_an_empty_input)
{
    start(OPTIONS(
        NODES({.name = "source"}, {.name = "sink", INPUTS({.stream = "x"}, {.stream = "y"})}),
        STREAMS({.name = "x", .producer = "source"}, {.name = "y"})));
    const statreg_stamp inputs[2] = {output_of(run(0, 1000, 1150, NULL, 0), 0)};
    run(1, 2000, 2250, inputs, 2);

    const struct statreg_node_report *node = reported(0);
    assert_samples(node->runtime, 1, 150);
    assert_samples(node->input_latency, 1, 0);
    assert_samples(node->output_latency, 1, 150);
    node = reported(1);
    assert_samples(node->stream_latencies[0], 1, 850);
    assert_samples(node->stream_latencies[1], 0, 0);
    assert_samples(node->input_latency, 1, 1000);
    assert_samples(node->output_latency, 1, 1250);
}

TEST(the_oldest_origin_counts_but_not_a_back_edge)
{
    start(OPTIONS(
        NODES({.name = "a"}, {.name = "b"},
              {.name = "join",
               INPUTS({.stream = "x"}, {.stream = "y"}, {.stream = "loop", .back_edge = true})}),
        STREAMS({.name = "x", .producer = "a"}, {.name = "y", .producer = "b"},
                {.name = "loop", .producer = "join"})));
    statreg_stamp inputs[3] = {0};
    inputs[2] = output_of(run(2, 100, 200, inputs, 3), 2);
    assert_ok(statreg_pipeline_reset(pipeline));
    inputs[0] = output_of(run(0, 1000, 1150, NULL, 0), 0);
    inputs[1] = output_of(run(1, 400, 1700, NULL, 0), 1);
    run(2, 2000, 2250, inputs, 3);

    const struct statreg_node_report *node = reported(2);
    assert_samples(node->stream_latencies[0], 1, 850);
    assert_samples(node->stream_latencies[1], 1, 300);
    assert_samples(node->stream_latencies[2], 0, 0);
    assert_samples(node->input_latency, 1, 1600);
    assert_samples(node->output_latency, 1, 1850);
}

static const struct statreg_node_report *serve_backlog(int64_t packets)
{
    statreg_stamp *queue = test_calloc((size_t)packets, sizeof *queue);

    start(OPTIONS(NODES({.name = "a", INPUTS({.stream = "in"})}), STREAMS({.name = "in"})));
    for (int64_t i = 0; i < packets; i++) {
        at(5001 * i);
        queue[i] = statreg_pipeline_feed(pipeline, 0);
    }
    for (int64_t i = 0; i < packets; i++)
        run(0, 20001 * i, 20001 * (i + 1), &queue[i], 1);
    test_free(queue);
    return reported(0);
}

TEST(packets_from_outside_queue_up)
{
    const struct statreg_node_report *node = serve_backlog(6);
    assert_samples(node->input_latency, 6, 225000);
    assert_int_equal(node->input_latency.min, 0);
    assert_int_equal(node->input_latency.max, 75000 * US);
    assert_samples(node->output_latency, 6, 345006);
    assert_samples(node->runtime, 6, 120006);
}

TEST(a_long_backlog_is_reported_in_full)
{
    const int64_t packets = 100000;
    const struct statreg_node_report *node = serve_backlog(packets);
    assert_samples(node->input_latency, packets, 15000 * packets * (packets - 1) / 2);
}

TEST(an_origin_survives_fanning_out_and_in)
{
    start(OPTIONS(NODES({.name = "left", INPUTS({.stream = "in"})},
                        {.name = "right", INPUTS({.stream = "in"})},
                        {.name = "join", INPUTS({.stream = "l"}, {.stream = "r"})}),
                  STREAMS({.name = "in"}, {.name = "l", .producer = "left"},
                          {.name = "r", .producer = "right"})));
    at(10);
    const statreg_stamp fed = statreg_pipeline_feed(pipeline, 0);
    statreg_stamp halves[2] = {output_of(run(0, 20, 30, &fed, 1), 1)};
    at(40);
    statreg_call right = statreg_call_begin(pipeline, 1, &fed, 1);
    at(50);
    halves[1] = statreg_call_output(&right, 2); /* before its call ends */
    run(2, 100, 110, halves, 2);

    const struct statreg_node_report *node = reported(2);
    assert_samples(node->stream_latencies[0], 1, 70);
    assert_samples(node->stream_latencies[1], 1, 50);
    assert_samples(node->output_latency, 1, 100);
}

TEST(pause_resume_and_reset)
{
    start(OPTIONS(NODES({.name = "a"})));
    statreg_call call = statreg_call_begin_open(pipeline, 0);
    at(7);
    statreg_call_end(&call);
    run(0, 10, 20, NULL, 0);
    statreg_pipeline_pause(pipeline);
    run(0, 20, 120, NULL, 0);
    statreg_pipeline_pause(pipeline);
    statreg_pipeline_resume(pipeline);
    run(0, 120, 1120, NULL, 0);
    call = statreg_call_begin_close(pipeline, 0);
    at(1125);
    statreg_call_end(&call);
    const struct statreg_node_report *node = reported(0);
    assert_samples(node->runtime, 2, 1010);
    assert_close(node->rate, 2 / 1025e-6, 1e-9);

    assert_ok(statreg_pipeline_reset(pipeline));
    assert_int_equal(reported(0)->threads, 0);
    run(0, 1125, 11125, NULL, 0);
    node = reported(0);
    assert_samples(node->runtime, 1, 10000);
    assert_close(node->rate, 100, 1e-9);
    assert_int_equal(node->open_ns, 7 * US);
    assert_int_equal(node->close_ns, 5 * US);
    assert_int_equal(published("calls", "node=\"a\",pipeline=\"p\"").value, 3);
}

TEST(a_packet_made_during_a_pause_keeps_its_origin)
{
    start(OPTIONS(CHAIN(0)));
    statreg_pipeline_pause(pipeline);
    const statreg_stamp stamp = output_of(run(0, 10, 20, NULL, 0), 0);
    statreg_pipeline_resume(pipeline);
    run(1, 50, 60, &stamp, 1);

    assert_int_equal(reported(0)->calls, 0);
    const struct statreg_node_report *node = reported(1);
    assert_samples(node->input_latency, 1, 40);
}

TEST(a_call_that_spans_a_reset_hides_no_dropped_call)
{
    start(OPTIONS(NODES({.name = "a"})));
    statreg_call early = statreg_call_begin(pipeline, 0, NULL, 0);
    assert_ok(statreg_pipeline_reset(pipeline));
    statreg_call_begin(pipeline, 0, NULL, 0);
    statreg_call_end(&early);

    assert_int_equal(reported(0)->completed, 1);
    assert_int_equal(reported(0)->dropped, 1);
}

static void assert_written(const char *expected)
{
    char text[2048] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");

    assert_ok(statreg_pipeline_report_write(report, stream));
    fclose(stream);
    if (!strstr(text, expected))
        fail_msg("no \"%s\" in\n%s", expected, text);
}

TEST(the_report)
{
    start(OPTIONS(NODES({.name = "A"}, {.name = "B"})));
    run(0, 0, 400, NULL, 0);
    run(0, 400, 900, NULL, 0);
    statreg_call_begin(pipeline, 0, NULL, 0);
    run(1, 1700, 2000, NULL, 0);

    const struct statreg_node_report *a = reported(0), *b = statreg_pipeline_report_at(report, 1);
    statreg_pipeline_free(pipeline); /* a report outlives it */
    pipeline = NULL;
    assert_string_equal(a->name, "A");
    assert_true(a->calls == 3 && a->completed == 2 && a->dropped == 1 && a->threads == 1);
    assert_close(a->mean, 450e3, 0);
    assert_close(a->stddev, 70.71e3, 1e-4);
    assert_close(a->p99, 500e3, 0.01);
    assert_close(a->share, 0.75, 0);
    assert_close(b->share, 0.25, 0);
    assert_true(a->bottleneck && !b->bottleneck && isnan(b->stddev));
    assert_null(statreg_pipeline_report_at(report, 2));
    assert_written(
        "node  calls  completed  dropped  calls/s    mean   stddev     p99   time  threads  open"
        "  close\n"
        "A         3          2        1     1000  450 us  70.7 us  500 us  75.0%        1     -"
        "      -\n");
    assert_written("\nB\n  input       1    0 ns    0 ns    0 ns\n"
                   "  output      1  300 us  300 us  300 us\n");
    assert_written("\nbottleneck: A\n");
}

TEST(an_idle_pipeline_has_no_bottleneck)
{
    start(OPTIONS(CHAIN(0)));
    assert_false(reported(0)->bottleneck);
    assert_written("\nbottleneck: -\n");
}

TEST(names_stay_text_in_a_terminal)
{
    start(
        OPTIONS(NODES({.name = "\x1b[2J", INPUTS({.stream = "a\nb"})}), STREAMS({.name = "a\nb"})));
    run(0, 0, 1, &(statreg_stamp){0}, 1);
    reported(0);
    assert_written("\n  stream a\\nb ");
    assert_written("\nbottleneck: \\u001b[2J\n");
}

TEST(a_lookup_is_bounded_and_counts_its_misses)
{
    start(OPTIONS(CHAIN(3)));
    assert_true(is_empty(statreg_stamp_find(pipeline, 0, 0)));
    for (int64_t i = 0; i < 5; i++)
        statreg_stamp_put(pipeline, 0, -i, output_of(run(0, 10 * i, 10 * i + 1, NULL, 0), 0));
    for (int64_t i = 0; i < 5; i++) {
        const statreg_stamp found = statreg_stamp_find(pipeline, 0, -i);
        assert_int_equal(is_empty(found), i < 2);
        run(1, 100, 100, &found, 1);
    }

    const struct statreg_node_report *node = reported(1);
    assert_samples(node->stream_latencies[0], 3, 79 + 69 + 59);
    assert_int_equal(published("misses", "pipeline=\"p\",stream=\"packets\"").value, 3);
    assert_written("\nlookups that missed: 3\n");
}

TEST(a_clock_that_steps_back_is_counted)
{
    start(OPTIONS(NODES({.name = "a"})));
    run(0, 100, 50, NULL, 0);
    const struct statreg_node_report *node = reported(0);
    assert_samples(node->runtime, 1, 0);
    publish(0);
    assert_flat("statreg/dropped/clock", 1);
}

TEST(every_reader_and_exporter_sees_the_stats)
{
    char *text;
    size_t size;

    start(OPTIONS(CHAIN(0)));
    const statreg_stamp stamp = output_of(run(0, 0, 10, NULL, 0), 0);
    run(1, 30, 40, &stamp, 1);
    const struct statreg_stat latency =
        published("stream_latency", "node=\"sink\",pipeline=\"p\",stream=\"packets\"");
    assert_samples(latency, 1, 20);
    assert_int_equal(published("threads", "node=\"sink\",pipeline=\"p\"").value, 1);

    publish(STATREG_RESET);
    assert_int_equal(reported(1)->completed, 1);
    FILE *stream = open_memstream(&text, &size);
    assert_ok(statreg_snapshot_write(snapshot, STATREG_PROMETHEUS, stream));
    fclose(stream);
    assert_non_null(strstr(text, "# TYPE pipeline_stream_latency_seconds histogram\n"));
    assert_non_null(strstr(text, "node=\"sink\",pipeline=\"p\",stream=\"packets\","
                                 "statreg_key=\"pipeline/stream_latency\"} 0.00002\n"));
    free(text);
}

TEST(a_restart_is_a_whole_reset)
{
    start(OPTIONS(NODES({.name = "a"})));
    statreg_call_begin(pipeline, 0, NULL, 0);
    statreg_call_begin(pipeline, 0, NULL, 0);
    assert_int_equal(reported(0)->calls, 2);
    at(99000);
    assert_ok(statreg_restart(registry));
    assert_int_equal(reported(0)->threads, 0);
    run(0, 99000, 100000, NULL, 0);

    const struct statreg_node_report *node = reported(0);
    assert_true(node->calls == 1 && node->dropped == 0);
    assert_close(node->rate, 1000, 1e-9);
}

static int readings_to_go;

static uint64_t end_call_from_the_clock(void *call)
{
    if (readings_to_go && --readings_to_go == 0)
        statreg_call_end(call);
    return fake_now_ns;
}

TEST(a_call_that_ends_during_a_report_stays_counted)
{
    start(OPTIONS(NODES({.name = "a"})));
    statreg_call call = statreg_call_begin(pipeline, 0, NULL, 0);
    assert_int_equal(reported(0)->calls, 1);

    statreg_set_clock(end_call_from_the_clock, &call);
    readings_to_go = 2; /* a report reads the clock before it publishes, and again after */
    const struct statreg_node_report *node = reported(0);
    assert_true(node->calls == 1 && node->completed == 0 && node->dropped == 1);
    node = reported(0);
    assert_true(node->calls == 1 && node->completed == 1 && node->dropped == 0);
}

TEST(a_packet_is_as_old_as_its_capture)
{
    start(OPTIONS(
        NODES({.name = "a", INPUTS({.stream = "in"})}, {.name = "b", INPUTS({.stream = "out"})}),
        STREAMS({.name = "in"}, {.name = "out", .producer = "a"})));
    at(1000);
    statreg_stamp stamp = statreg_pipeline_feed_at(pipeline, 0, 400 * US, -7);
    stamp = output_of(run(0, 1100, 1150, &stamp, 1), 1);
    run(1, 1200, 1300, &stamp, 1);
    assert_samples(reported(0)->stream_latencies[0], 1, 700);
    assert_samples(reported(1)->stream_latencies[0], 1, 50);
    assert_samples(reported(1)->output_latency, 1, 900);

    /* A camera's clock may run ahead. */
    stamp = statreg_pipeline_feed_at(pipeline, 0, 9000 * US, 0);
    run(0, 2000, 2010, &stamp, 1);
    assert_samples(reported(0)->stream_latencies[0], 2, 700);
    assert_samples(reported(0)->output_latency, 2, 750 + 10);
    publish(0);
    assert_flat("statreg/dropped/clock", 1);

    assert_true(is_empty(statreg_pipeline_feed_at(pipeline, 1, 0, 0)));
    assert_true(is_empty(statreg_pipeline_feed_at(NULL, 0, 0, 0)));
    statreg_pipeline_queued(pipeline, 0, 1, stamp, 1);
    statreg_pipeline_queued(pipeline, 2, 0, stamp, 1);
    statreg_pipeline_ready(pipeline, 2);
    statreg_pipeline_queued(NULL, 0, 0, stamp, 1);
    statreg_pipeline_ready(NULL, 0);
    statreg_call_set_timestamp(NULL, 0);
    assert_int_equal(published("misuses", "pipeline=\"p\"").value, 4);
}

TEST(latencies_can_be_switched_off)
{
    start(OPTIONS(CHAIN(0), .no_latencies = true));
    const statreg_stamp stamp = output_of(run(0, 0, 10, NULL, 0), 0);
    run(1, 50, 80, &stamp, 1);

    const struct statreg_node_report *node = reported(1);
    assert_samples(node->runtime, 1, 30);
    assert_samples(node->input_latency, 0, 0);
    assert_samples(node->stream_latencies[0], 0, 0);
    assert_true(isnan(statreg_stat_quantile(&node->output_latency, 0.5)));
    publish(0);
    assert_int_equal(statreg_snapshot_count(snapshot), 1 + 2 * 6);

    char text[1024] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    assert_ok(statreg_pipeline_report_write(report, stream));
    fclose(stream);
    assert_non_null(strstr(text, "bottleneck: sink"));
    assert_null(strstr(text, "latency"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PIPELINE(fixed_width_buckets),
        WITH_PIPELINE(the_buckets_that_mediapipe_has_by_default),
        WITH_PIPELINE(each_input_from_one_stream_has_its_own_latency),
        WITH_PIPELINE(a_source_and_a_consumer_with_an_empty_input),
        WITH_PIPELINE(the_oldest_origin_counts_but_not_a_back_edge),
        WITH_PIPELINE(packets_from_outside_queue_up),
        WITH_PIPELINE(a_packet_is_as_old_as_its_capture),
        WITH_PIPELINE(latencies_can_be_switched_off),
        WITH_PIPELINE(a_long_backlog_is_reported_in_full),
        WITH_PIPELINE(an_origin_survives_fanning_out_and_in),
        WITH_PIPELINE(pause_resume_and_reset),
        WITH_PIPELINE(a_packet_made_during_a_pause_keeps_its_origin),
        WITH_PIPELINE(a_call_that_spans_a_reset_hides_no_dropped_call),
        WITH_PIPELINE(the_report),
        WITH_PIPELINE(an_idle_pipeline_has_no_bottleneck),
        WITH_PIPELINE(names_stay_text_in_a_terminal),
        WITH_PIPELINE(a_lookup_is_bounded_and_counts_its_misses),
        WITH_PIPELINE(a_clock_that_steps_back_is_counted),
        WITH_PIPELINE(every_reader_and_exporter_sees_the_stats),
        WITH_PIPELINE(a_restart_is_a_whole_reset),
        WITH_PIPELINE(a_call_that_ends_during_a_report_stays_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

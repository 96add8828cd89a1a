/*
 * Writes a trace log, at the path given, of frames that pass through a camera's pipeline until one
 * node hangs, and of a pipeline that was freed.
 */
#include "common.h"

enum {
    DETECT,
    CLOCK,
    DRAW
};
enum {
    CAMERA,
    BOXES,
    TICKS,
    DRAWN
};

static statreg_stamp step(size_t node, int64_t start_us, const statreg_stamp *input, size_t stream)
{
    statreg_call call = run(node, start_us, start_us + 10, input, input != NULL);
    return statreg_call_output(&call, stream);
}

/* Leaves the frame's last call open. */
static statreg_call play(int64_t frame, statreg_stamp drawn)
{
    const int64_t us = 1000 * frame;

    at(us);
    statreg_stamp fed =
        statreg_pipeline_feed_at(pipeline, CAMERA, (uint64_t)(us - 100) * US, frame);
    statreg_pipeline_queued(pipeline, DETECT, 0, fed, (size_t)frame - 40);
    at(us + 5);
    statreg_pipeline_ready(pipeline, DETECT);
    statreg_stamp boxes = step(DETECT, us + 20, &fed, BOXES);
    const statreg_stamp inputs[] = {drawn, {0}, boxes, step(CLOCK, us + 40, NULL, TICKS)};
    at(us + 60);
    return statreg_call_begin(pipeline, DRAW, inputs, COUNT_OF(inputs));
}

static void run_a_brief_pipeline(void)
{
    declare(OPTIONS(CHAIN(0), .no_latencies = true));
    at(100);
    statreg_call call = statreg_call_begin(pipeline, 0, NULL, 0);
    statreg_call_set_timestamp(&call, -5);
    at(130);
    statreg_call_end(&call);
    const statreg_stamp stamp = statreg_call_output(&call, 0);
    run(1, 200, 220, &stamp, 1);
    statreg_call_begin(pipeline, 0, NULL, 0); /* dropped */
    statreg_pipeline_free(pipeline);
}

int main(int argc, char **argv)
{
    const struct statreg_sink log = {.type = STATREG_SINK_TRACE_LOG, .target = argv[argc - 1]};
    statreg_reporter *reporter;

    assert_ok(fixture_setup(NULL));
    use_fake_clock();
    assert_ok(statreg_trace_start(0));
    assert_ok(statreg_reporter_start(&reporter, registry,
                                     &(struct statreg_reporter_options){
                                         .interval_ms = 3600000, .sinks = &log, .sink_count = 1}));
    run_a_brief_pipeline();

    declare(OPTIONS(NODES({.name = "detect", INPUTS({.stream = "camera"})}, {.name = "clock"},
                          {.name = "draw \"<it>\"",
                           INPUTS({.stream = "drawn", .back_edge = true}, {.stream = "ticks"},
                                  {.stream = "boxes"}, {.stream = "ticks"})}),
                    STREAMS({.name = "camera"}, {.name = "boxes", .producer = "detect"},
                            {.name = "ticks", .producer = "clock"},
                            {.name = "drawn", .producer = "draw \"<it>\""})));
    statreg_call call = play(41, (statreg_stamp){0});
    fake_now_ns += 30 * US;
    statreg_call_end(&call);
    play(42, statreg_call_output(&call, DRAWN));

    at(43000);
    call = statreg_call_begin(pipeline, CLOCK, NULL, 0);
    statreg_call_set_timestamp(&call, 43);
    statreg_pipeline_pause(pipeline);
    statreg_pipeline_ready(pipeline, DRAW);
    statreg_pipeline_queued(pipeline, DRAW, 0, (statreg_stamp){0}, 1);
    statreg_call_begin_close(pipeline, DETECT);
    at(50000);
    assert_ok(statreg_reporter_stop(reporter));
    return free_pipeline(NULL);
}

/* Writes the trace of a graph with a feed, a fan-out, a fan-in, a back edge and a pause. */
#include "common.h"

static statreg_stamp step(size_t node, const statreg_stamp *inputs, size_t count, size_t stream)
{
    int64_t now = (int64_t)fake_now_ns / US;
    statreg_call call = run(node, now, now + 10, inputs, count); /* each abuts the one before */
    return statreg_call_output(&call, stream);
}

static void end_elsewhere(void *call, size_t thread)
{
    (void)thread;
    statreg_call_end(call);
}

int main(void)
{
    statreg_stamp joined[3] = {0};

    assert_ok(fixture_setup(NULL));
    use_fake_clock();
    assert_ok(statreg_trace_start(0));
    declare(OPTIONS(
        NODES({.name = "left", INPUTS({.stream = "in"})},
              {.name = "right", INPUTS({.stream = "in"})},
              {.name = "join",
               INPUTS({.stream = "l"}, {.stream = "r"}, {.stream = "loop", .back_edge = true})}),
        STREAMS({.name = "in"}, {.name = "l", .producer = "left"},
                {.name = "r", .producer = "right"}, {.name = "loop", .producer = "join"})));
    for (int round = 0; round < 3; round++) {
        if (round == 2)
            statreg_pipeline_pause(pipeline);
        fake_now_ns += 5 * US;
        const statreg_stamp fed = statreg_pipeline_feed(pipeline, 0);
        joined[0] = step(0, &fed, 1, 1);
        joined[1] = step(1, &fed, 1, 2);
        joined[2] = step(2, joined, 3, 3);
    }
    statreg_pipeline_resume(pipeline);
    statreg_call call = statreg_call_begin_close(pipeline, 2);
    fake_now_ns += 5 * US;
    run_threads(1, end_elsewhere, NULL, &call);

    statreg_capture *capture = statreg_capture_new();
    assert_ok(statreg_capture_take(capture));
    assert_ok(statreg_capture_write(capture, stdout));
    statreg_capture_free(capture);
    return free_pipeline(NULL);
}

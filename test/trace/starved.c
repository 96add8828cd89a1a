/* The recorder without memory. */
#include "starve.h"

static void record(void)
{
    statreg_trace_instant("mark");
    statreg_span_end(statreg_span_begin("request"));
    statreg_trace_counter("depth", 1);
}

static statreg_capture *start_capture(void)
{
    statreg_capture *capture = statreg_capture_new();
    assert_ok(statreg_trace_start(16));
    assert_ok(statreg_capture_take(capture));
    return capture;
}

static void an_event_is_recorded_or_counted_as_dropped(void)
{
    statreg_registry_free(registry);
    registry = statreg_global();
    assert_ok(statreg_restart(registry));
    statreg_capture *capture = start_capture();
    STARVED(record());
    record();
    assert_ok(statreg_capture_take(capture));
    /* The global registry keeps its keys, so one that only a failure made would look leaked. */
    assert_ok(statreg_add(registry, "statreg/dropped/no_memory", 0));
    assert_ok(statreg_add(registry, "statreg/dropped/events", 0));
    publish(0);
    assert_int_equal((int64_t)statreg_capture_count(capture) +
                         flat_value("statreg/dropped/no_memory") +
                         flat_value("statreg/dropped/events"),
                     6);
    statreg_capture_free(capture);
}

static void give_arguments_in(statreg_fiber *fiber)
{
    statreg_fiber_switch(fiber);
    statreg_scope_begin("request");
    statreg_trace_source("file", 1);
    statreg_fiber_switch(NULL);
}

static void a_fiber_with_arguments_leaves_nothing_open(void)
{
    statreg_capture *capture = start_capture();
    statreg_fiber *fiber = statreg_fiber_new();
    STARVED(give_arguments_in(fiber));
    statreg_fiber_switch(fiber);
    statreg_scope_end("request");
    statreg_fiber_free(fiber);
    assert_ok(statreg_capture_take(capture));
    assert_null(statreg_capture_unfinished(capture, 0));
    statreg_capture_free(capture);
}

static void a_failed_take_or_write_loses_nothing(void)
{
    statreg_capture *capture = start_capture();
    record();
    if (FAILS(statreg_capture_take(capture)))
        assert_ok(statreg_capture_take(capture));
    assert_int_equal(statreg_capture_count(capture), 3);
    assert_int_equal(statreg_capture_lost(capture), 0);

    char text[2048] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    assert_ok(setvbuf(stream, NULL, _IONBF, 0));
    if (FAILS(statreg_capture_write(capture, stream))) {
        assert_int_equal(ftell(stream), 0);
        assert_ok(statreg_capture_write(capture, stream));
    }
    assert_ok(fclose(stream));
    assert_non_null(strstr(text, "\"request\""));
    statreg_capture_free(capture);
}

static void objects_are_made_whole_or_not_at_all(void)
{
    statreg_capture *capture;
    statreg_device *device;
    (void)FAILS_TO_MAKE(capture = statreg_capture_new());
    (void)FAILS_TO_MAKE(device = statreg_device_new("gpu", 1));
    statreg_device_free(device);
    statreg_capture_free(capture);
}

const struct scenario scenarios[] = {
    SCENARIO(an_event_is_recorded_or_counted_as_dropped),
    SCENARIO(a_fiber_with_arguments_leaves_nothing_open),
    SCENARIO(a_failed_take_or_write_loses_nothing),
    SCENARIO(objects_are_made_whole_or_not_at_all),
};
const size_t scenario_count = COUNT_OF(scenarios);

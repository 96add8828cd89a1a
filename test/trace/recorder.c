/* Recording, captures and devices. */
#include <sys/syscall.h>
#include <sys/wait.h>

#include "require.h"
#include "support.h"

enum {
    RING = 64
};

#define RECORDING(name) cmocka_unit_test_setup_teardown(name, start_recorder, stop_recorder)

static statreg_capture *capture;

static int start_recorder(void **state)
{
    capture = statreg_capture_new();
    return statreg_trace_start(RING) || statreg_capture_take(capture) ? -1 : fixture_setup(state);
}

static int stop_recorder(void **state)
{
    statreg_trace_stop();
    statreg_capture_free(capture);
    return fixture_teardown(state);
}

static void take(size_t count, uint64_t lost)
{
    assert_ok(statreg_capture_take(capture));
    assert_int_equal(statreg_capture_count(capture), count);
    assert_int_equal(statreg_capture_lost(capture), lost);
    assert_null(statreg_capture_at(capture, count));
}

static const struct statreg_event *span_at(size_t index, const char *name, uint64_t start,
                                           uint64_t end)
{
    const struct statreg_event *event = statreg_capture_at(capture, index);
    assert_string_equal(event->name, name);
    assert_int_equal(event->time_ns, start);
    assert_int_equal(event->duration_ns, end - start);
    return event;
}

TEST(a_full_ring_keeps_the_newest_for_each_capture)
{
    statreg_capture *other = statreg_capture_new();
    assert_ok(statreg_capture_take(other));
    for (int i = 0; i < RING + 5; i++)
        statreg_trace_counter("n", i);
    take(RING, 5);
    for (size_t i = 0; i < RING; i++)
        assert_int_equal(statreg_capture_at(capture, i)->value, i + 5);
    statreg_trace_instant("one more");
    take(1, 0);
    take(0, 0);
    assert_ok(statreg_capture_take(other));
    assert_int_equal(statreg_capture_lost(other), 6);
    statreg_capture_free(other);
}

static void record_each_type(statreg_device *device)
{
    statreg_scope_begin("span");
    statreg_scope_end("span");
    statreg_span_end(statreg_span_begin("async"));
    statreg_trace_instant("instant");
    statreg_trace_counter("counter", 1);
    statreg_flow_end(statreg_flow_begin("flow"));
    assert_ok(statreg_device_span(device, "kernel", 1, 2));
}

TEST(each_type_can_be_switched_off)
{
    statreg_device *device = statreg_device_new("gpu", 1);
    assert_ok(statreg_device_calibrate(device, 0, 0));
    for (unsigned off = 0; off <= STATREG_EVENT_DEVICE_SPAN; off++) {
        statreg_trace_set_types(~STATREG_EVENT_BIT(off));
        record_each_type(device);
        take(off == STATREG_EVENT_FLOW_BEGIN ? 5 : 6, 0);
        for (size_t i = 0; i < statreg_capture_count(capture); i++)
            assert_int_not_equal(statreg_capture_at(capture, i)->type, off);
    }
    statreg_trace_stop();
    statreg_trace_set_types(STATREG_ALL_EVENTS);
    record_each_type(device);
    take(0, 0);
    statreg_device_free(device);
}

TEST(scopes_and_regions_are_spans_whose_names_last)
{
    use_fake_clock();
    fake_now_ns = 100;
    {
        STAT_SCOPE("outer");
        fake_now_ns = 110;
        {
            STAT_REGION(statreg_region_named(registry, "region"));
            fake_now_ns = 130;
        }
        fake_now_ns = 170;
    }
    statreg_registry_free(registry);
    registry = NULL;
    assert_ok(statreg_restart(statreg_global()));
    take(2, 0);
    assert_int_equal(span_at(0, "region", 110, 130)->type, STATREG_EVENT_SPAN);
    assert_int_equal(span_at(1, "outer", 100, 170)->thread, syscall(SYS_gettid));
}

TEST(a_paused_profile_leaves_no_span)
{
    statreg_profile_pause();
    {
        STAT_SCOPE("outer");
        STAT_REGION(statreg_region_named(registry, "region"));
    }
    statreg_profile_resume();
    take(0, 0);
}

static void end_token(void *token, size_t thread)
{
    (void)thread;
    require(statreg_trace_name_thread("ender") == 0);
    statreg_scope_end("held");
    statreg_span_end(*(statreg_token *)token);
    statreg_span_end((statreg_token){0});
}

TEST(a_token_crosses_threads_and_a_scope_does_not)
{
    use_fake_clock();
    fake_now_ns = 5;
    statreg_scope_begin("held");
    statreg_token token = statreg_span_begin("request");
    fake_now_ns = 12;
    run_threads(1, end_token, NULL, &token);
    take(1, 0);
    assert_string_equal(span_at(0, "request", 5, 12)->track, "ender");
    fake_now_ns = 20;
    statreg_scope_end("held");
    take(1, 0);
    assert_null(span_at(0, "held", 5, 20)->track);
}

TEST(a_child_records_under_its_own_id)
{
    statreg_trace_instant("before");
    pid_t child = fork();
    if (child == 0) {
        statreg_trace_instant("child");
        require(statreg_capture_take(capture) == 0 && statreg_capture_count(capture) == 2);
        require(statreg_capture_at(capture, 1)->thread == (uint32_t)getpid());
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    take(1, 0);
}

TEST(bad_input_is_refused_or_counted)
{
    assert_int_equal(statreg_trace_start(RING + 1), -EINVAL);
    assert_int_equal(statreg_trace_start((size_t)RING * 2), -EBUSY);
    statreg_trace_instant(NULL);
    statreg_trace_counter("", 1);
    statreg_flow_end(statreg_flow_begin("\xff"));
    take(0, 0);
    assert_ok(statreg_publish(statreg_global(), snapshot, 0));
    assert_flat("statreg/dropped/events", 3);

    FILE *full = fopen("/dev/full", "w");
    assert_int_equal(statreg_capture_write(capture, full), -ENOSPC);
    assert_int_equal(statreg_capture_write(NULL, full), -EFAULT);
    fclose(full);
}

TEST(device_spans_follow_drift)
{
    assert_null(statreg_device_new("gpu", 0));
    assert_int_equal(statreg_last_error_code(), -EINVAL);
    assert_null(statreg_device_new(NULL, 1));
    assert_int_equal(statreg_last_error_code(), -EFAULT);
    statreg_device *device = statreg_device_new("gpu", 100000000);
    assert_int_equal(statreg_device_span(device, "early", 0, 1), -EAGAIN);
    assert_ok(statreg_device_calibrate(device, 1000, 5000));
    assert_ok(statreg_device_span(device, "nominal", 900, 1100));
    assert_ok(statreg_device_calibrate(device, 2000, 16000));
    assert_ok(statreg_device_calibrate(device, 3000, 25000));
    assert_ok(statreg_device_span(device, "between", 1500, 2500));
    assert_ok(statreg_device_span(device, "beyond", 900, 4000));
    assert_int_equal(statreg_device_calibrate(device, 3000, 26000), -EINVAL);
    assert_int_equal(statreg_device_calibrate(device, 3001, 25000), -EINVAL);
    assert_int_equal(statreg_device_span(device, "backwards", 2000, 1999), -EINVAL);
    assert_int_equal(statreg_device_span(device, "before time", 0, 2000), -ERANGE);
    assert_int_equal(statreg_device_span(device, "after time", 2000, UINT64_MAX), -ERANGE);
    for (uint64_t i = 1; i < STATREG_DEVICE_PAIRS; i++)
        assert_ok(statreg_device_calibrate(device, 3000 + i, 25000 + 2 * i));
    assert_ok(statreg_device_span(device, "forgotten", 2000, 3255));
    statreg_device_free(device);
    take(4, 0);
    assert_string_equal(span_at(0, "nominal", 4000, 6000)->track, "gpu");
    span_at(1, "between", 10500, 20500);
    span_at(2, "beyond", 3900, 34000);
    span_at(3, "forgotten", 23000, 25510);
}

TEST(names_are_bounded)
{
    char name[16];
    int error = 0, count = 0;
    for (; !error && count <= STATREG_MAX_EVENT_NAMES; count++) {
        snprintf(name, sizeof name, "%d", count);
        error = statreg_trace_name_thread(name);
    }
    assert_int_equal(error, -ENOSPC);
    statreg_trace_instant(name);
    statreg_trace_instant("0");
    take(1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RECORDING(a_full_ring_keeps_the_newest_for_each_capture),
        RECORDING(a_child_records_under_its_own_id),
        RECORDING(each_type_can_be_switched_off),
        RECORDING(scopes_and_regions_are_spans_whose_names_last),
        RECORDING(a_paused_profile_leaves_no_span),
        RECORDING(a_token_crosses_threads_and_a_scope_does_not),
        RECORDING(bad_input_is_refused_or_counted),
        RECORDING(device_spans_follow_drift),
        RECORDING(names_are_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

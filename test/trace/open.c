/* Spans that have not ended, arguments, and ranges of time. */
#include <sys/wait.h>

#include "require.h"
#include "support.h"

enum {
    RING = 64,
    WRITERS = 2,
    CAPTURES_THAT_FIND = 300,
};

#define OPEN(name) cmocka_unit_test_setup_teardown(name, start_recorder, stop_recorder)
#define GIVE(...) statreg_trace_arguments(&(struct statreg_argument){__VA_ARGS__}, 1)

static statreg_capture *capture;
static char json[1 << 16];

static int start_recorder(void **state)
{
    capture = statreg_capture_new();
    int error = fixture_setup(state);
    use_fake_clock();
    return error || statreg_trace_start(RING) || statreg_capture_take(capture) ? -1 : 0;
}

static int stop_recorder(void **state)
{
    statreg_trace_stop();
    statreg_capture_free(capture);
    return fixture_teardown(state);
}

static const char *take_json(void)
{
    FILE *stream = fmemopen(json, sizeof json, "w");
    require(stream && statreg_capture_take(capture) == 0);
    require(statreg_capture_write(capture, stream) == 0 && fclose(stream) == 0);
    return json;
}

static void assert_unfinished(size_t index, const char *name, uint64_t start, uint64_t ns)
{
    const struct statreg_event *span = statreg_capture_unfinished(capture, index);
    assert_non_null(span);
    assert_string_equal(span->name, name);
    assert_int_equal(span->time_ns, start);
    assert_int_equal(span->duration_ns, ns);
    assert_int_equal(span->thread, getpid());
}

TEST(an_open_scope_and_its_arguments_outlast_the_ring)
{
    fake_now_ns = 100;
    statreg_scope_begin("hung");
    GIVE("job", .integer = 7);
    for (int i = 0; i < 2 * RING; i++) {
        STAT_SCOPE("spin");
    }
    for (fake_now_ns = 200; fake_now_ns < 400; fake_now_ns += 100) {
        assert_non_null(strstr(take_json(), "\"args\":{\"job\":7,\"unfinished\":true}"));
        assert_unfinished(0, "hung", 100, fake_now_ns - 100);
        assert_null(statreg_capture_unfinished(capture, 1));
    }
    assert_int_equal(statreg_capture_count(capture), 0);
    statreg_scope_end("hung");
    assert_non_null(strstr(take_json(), "\"args\":{\"job\":7}"));
    assert_int_equal(statreg_capture_count(capture), 1);
    assert_null(statreg_capture_unfinished(capture, 0));
}

TEST(open_scopes_are_captured_after_a_stop_but_not_without_spans)
{
    fake_now_ns = 5;
    STAT_SCOPE("open");
    statreg_trace_set_types(STATREG_EVENT_BIT(STATREG_EVENT_COUNTER));
    assert_null(strstr(take_json(), "\"open\""));
    statreg_trace_stop();
    take_json();
    assert_unfinished(0, "open", 5, 0);
}

TEST(arguments_stay_with_their_own_visit)
{
    for (int i = 0; i < 1000; i++) {
        assert_ok(statreg_trace_start(0));
        fake_now_ns++;
        STAT_SCOPE("visit");
        GIVE("stale", .integer = 1);
        statreg_trace_stop();
    }
    assert_ok(statreg_trace_start(0));
    GIVE("outside", .integer = 1);
    fake_now_ns++;
    statreg_scope_begin("visit");
    assert_null(strstr(take_json(), "stale"));
    GIVE("fresh", .text = "a text that needs more than one entry");
    GIVE("other", .real = 0.5);
    GIVE("fresh", .integer = -2);
    statreg_scope_end("visit");
    assert_non_null(strstr(take_json(), "\"args\":{\"other\":0.5,\"fresh\":-2}"));
}

static void end_with_many(size_t count)
{
    static const char *const names[] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", NULL};
    struct statreg_argument arguments[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        arguments[i] = (struct statreg_argument){.name = names[i]};
    statreg_span_end_with(statreg_span_begin("many"), arguments, count);
}

static int64_t dropped_events(void)
{
    statreg_registry *own = registry;
    assert_ok(statreg_add(registry = statreg_global(), "statreg/dropped/events", 0));
    publish(0);
    registry = own;
    return flat_value("statreg/dropped/events");
}

TEST(arguments_past_the_limit_or_without_a_name_are_counted)
{
    int64_t before = dropped_events();
    end_with_many(STATREG_MAX_ARGUMENTS + 2);
    assert_non_null(strstr(take_json(), "\"g\":0,\"h\":0}"));
    assert_int_equal(dropped_events() - before, 2);
}

TEST(an_overwritten_span_takes_its_arguments_along)
{
    statreg_trace_instant("first");
    take_json();
    end_with_many(3);
    for (int i = 0; i < RING - 2; i++)
        statreg_trace_instant("later");
    assert_null(strstr(take_json(), "\"c\":0"));
    assert_int_equal(statreg_capture_count(capture), RING - 2);
    assert_int_equal(statreg_capture_lost(capture), 4);
}

TEST(a_range_keeps_what_touches_it)
{
    fake_now_ns = 10;
    STAT_SCOPE("around");
    statreg_trace_counter("early", 1e300);
    statreg_scope_begin("touches");
    fake_now_ns = 20;
    statreg_scope_end("touches");
    fake_now_ns = 30;
    statreg_trace_instant("at the end");
    fake_now_ns = 31;
    statreg_trace_instant("late");
    STAT_SCOPE("late");
    assert_ok(statreg_capture_take(capture));
    assert_int_equal(statreg_capture_limit(capture, 30, 20), -EINVAL);
    assert_int_equal(statreg_capture_limit(NULL, 20, 30), -EFAULT);
    assert_ok(statreg_capture_limit(capture, 20, 30));
    assert_int_equal(statreg_capture_count(capture), 2);
    assert_string_equal(statreg_capture_at(capture, 0)->name, "touches");
    assert_string_equal(statreg_capture_at(capture, 1)->name, "at the end");
    assert_unfinished(0, "around", 10, 21);
    assert_null(statreg_capture_unfinished(capture, 1));
}

TEST(a_child_has_its_open_scope_under_its_own_id)
{
    STAT_SCOPE("forking");
    GIVE("job", .integer = 1);
    pid_t child = fork();
    if (child == 0)
        _exit(!strstr(take_json(), "\"job\":1") ||
              statreg_capture_unfinished(capture, 0)->thread != (uint32_t)getpid());
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static int finds_left;

static void give_equal_arguments(void *context, size_t writer)
{
    (void)context, (void)writer;
    for (int64_t i = 0; __atomic_load_n(&finds_left, __ATOMIC_RELAXED) > 0; i++) {
        STAT_SCOPE("racing");
        const struct statreg_argument pair[] = {{"a", .integer = i}, {"b", .integer = i}};
        statreg_trace_arguments(pair, COUNT_OF(pair));
    }
}

static void expect_equal_arguments(void *context)
{
    (void)context;
    for (const char *at = take_json(); (at = strstr(at, "{\"a\":"));) {
        char *end;
        long long a = strtoll(at + strlen("{\"a\":"), &end, 10);
        require(strncmp(end, ",\"b\":", 5) == 0 && strtoll(end + 5, &end, 10) == a);
        if (*(at = end) == ',')
            __atomic_fetch_sub(&finds_left, 1, __ATOMIC_RELAXED);
    }
}

TEST(captures_see_whole_arguments_while_scopes_come_and_go)
{
    finds_left = CAPTURES_THAT_FIND;
    run_threads(WRITERS, give_equal_arguments, expect_equal_arguments, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OPEN(an_open_scope_and_its_arguments_outlast_the_ring),
        OPEN(open_scopes_are_captured_after_a_stop_but_not_without_spans),
        OPEN(arguments_stay_with_their_own_visit),
        OPEN(arguments_past_the_limit_or_without_a_name_are_counted),
        OPEN(an_overwritten_span_takes_its_arguments_along),
        OPEN(a_range_keeps_what_touches_it),
        OPEN(a_child_has_its_open_scope_under_its_own_id),
        OPEN(captures_see_whole_arguments_while_scopes_come_and_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

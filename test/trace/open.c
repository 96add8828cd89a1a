/* Spans that have not ended, arguments, and ranges of time. */
#include <sys/wait.h>

#include "require.h"
#include "support.h"

enum {
    RING = 64,
    WRITERS = 2,
    CAPTURES_THAT_FIND = 3000,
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

TEST(arguments_that_cannot_be_kept_are_counted)
{
    int64_t before = dropped_events();
    end_with_many(STATREG_MAX_ARGUMENTS + 2);
    assert_non_null(strstr(take_json(), "\"g\":0,\"h\":0}"));
    STAT_SCOPE("scope");
    GIVE("newer", .reserved = {1});
    assert_null(strstr(take_json(), "newer"));
    assert_int_equal(dropped_events() - before, 3);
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

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static size_t unfinished_count(void)
{
    size_t count = 0;
    while (statreg_capture_unfinished(capture, count))
        count++;
    return count;
}

/* The one that began at that time. */
static const struct statreg_event *unfinished_since(uint64_t start)
{
    const struct statreg_event *span;
    for (size_t i = 0; (span = statreg_capture_unfinished(capture, i)); i++)
        if (span->time_ns == start)
            break;
    assert_non_null(span);
    return span;
}

static void fold_with_arguments(int64_t levels)
{
    fake_now_ns++;
    STAT_SCOPE_WITH("eval", STATREG_SCOPE_FOLD);
    GIVE("before", .integer = levels);
    if (levels > 1)
        fold_with_arguments(levels - 1);
    GIVE("after", .integer = levels);
}

TEST(folded_scopes_keep_their_arguments_at_any_depth)
{
    int64_t before = dropped_events();
    fold_with_arguments(1000);
    take_json();
    assert_non_null(strstr(json, "\"args\":{\"before\":990,\"after\":990}"));
    assert_non_null(strstr(json, "\"args\":{\"before\":1000,\"after\":1000}"));
    assert_int_equal(unfinished_count(), 0);
    assert_int_equal(dropped_events(), before);
}

TEST(a_scope_that_stands_still_is_captured_from_its_begin)
{
    const statreg_path *root = statreg_scope_path();
    fake_now_ns = 10;
    STAT_SCOPE("worker");
    fake_now_ns = 20;
    {
        STAT_SCOPE_UNDER(root, "task", STATREG_SCOPE_CPU);
        GIVE("job", .integer = 1);
        fake_now_ns = 30;
        assert_non_null(strstr(take_json(), "\"args\":{\"job\":1,\"unfinished\":true}"));
        assert_int_equal(unfinished_count(), 2);
        assert_string_equal(unfinished_since(10)->name, "worker");
        assert_string_equal(unfinished_since(20)->name, "task");
    }
    assert_non_null(strstr(take_json(), "\"args\":{\"job\":1}"));
    assert_int_equal(unfinished_count(), 1);
    assert_unfinished(0, "worker", 10, 20);
}

TEST(a_scope_that_stood_still_before_the_recorder_started_has_its_true_begin)
{
    statreg_trace_stop();
    fake_now_ns = 10;
    STAT_SCOPE("eval");
    fold_with_arguments(2);
    assert_ok(statreg_trace_start(0));
    take_json();
    assert_unfinished(0, "eval", 10, 2);

    statreg_profile_pause();
    STAT_SCOPE_WITH("eval", STATREG_SCOPE_FOLD);
    statreg_profile_resume();
    GIVE("paused", .integer = 1);
    assert_null(strstr(take_json(), "paused"));
    assert_int_equal(unfinished_count(), 1);
    assert_unfinished(0, "eval", 10, 2);
}

static void begin_request_in(void *fiber, size_t thread)
{
    (void)thread;
    statreg_fiber_switch(fiber);
    statreg_scope_begin("request");
    GIVE("user", .text = "ann");
    statreg_fiber_switch(NULL);
}

TEST(a_fiber_takes_its_arguments_along_and_is_captured_while_it_waits)
{
    statreg_fiber *fiber = statreg_fiber_new();
    fake_now_ns = 10;
    run_threads(1, begin_request_in, NULL, fiber);
    for (int turn = 0; turn < 2; turn++) {
        fake_now_ns += 5;
        assert_non_null(strstr(take_json(), "\"args\":{\"user\":\"ann\",\"unfinished\":true}"));
        assert_int_equal(unfinished_count(), 1);
        assert_int_equal(unfinished_since(10)->type, STATREG_EVENT_ASYNC_SPAN);
        statreg_fiber_switch(fiber);
    }
    GIVE("code", .integer = 200);
    statreg_scope_end("request");
    statreg_fiber_free(fiber);
    assert_non_null(strstr(take_json(), "\"args\":{\"user\":\"ann\",\"code\":200}"));
    assert_int_equal(unfinished_count(), 0);
}

TEST(calls_that_were_dropped_make_way_for_one_that_hangs)
{
    const struct statreg_pipeline_node node = {.name = "node"};
    statreg_pipeline *pipeline = statreg_pipeline_new(
        registry, "p", &(struct statreg_pipeline_options){.nodes = &node, .node_count = 1});
    statreg_call first = statreg_call_begin(pipeline, 0, NULL, 0);
    for (fake_now_ns = 1; fake_now_ns <= 1000; fake_now_ns++)
        statreg_call_begin(pipeline, 0, NULL, 0);
    statreg_call_end(&first);
    {
        STAT_SCOPE("inside");
        GIVE("job", .integer = 1);
        assert_int_equal(occurrences(take_json(), "{\"job\":1,"), 1);
        assert_int_equal(unfinished_count(), 256 + 1);
        assert_string_equal(unfinished_since(1000)->name, "node");
    }
    statreg_pipeline_free(pipeline);
    take_json();
    assert_int_equal(unfinished_count(), 0);
}

static int finds_left;
static size_t lasting_scopes;

static void give_equal_arguments(void *context, size_t writer)
{
    (void)context, (void)writer;
    char text[STATREG_MAX_ARGUMENT_TEXT + 1] = "";
    memset(text, '-', STATREG_MAX_ARGUMENT_TEXT);
    STAT_SCOPE("lasting");
    __atomic_fetch_add(&lasting_scopes, 1, __ATOMIC_RELEASE);
    for (int64_t i = 0; __atomic_load_n(&finds_left, __ATOMIC_RELAXED) > 0; i++) {
        /* The texts keep the two numbers far apart, so that a copy is often overtaken. */
        const struct statreg_argument all[] = {
            {"a", .integer = i}, {"u", .text = text}, {"v", .text = text}, {"w", .text = text},
            {"x", .text = text}, {"y", .text = text}, {"z", .text = text}, {"b", .integer = i}};
        statreg_trace_arguments(all, COUNT_OF(all));
        STAT_SCOPE("racing");
        statreg_trace_arguments(all, COUNT_OF(all));
    }
}

static void expect_equal_arguments(void *context)
{
    (void)context;
    if (__atomic_load_n(&lasting_scopes, __ATOMIC_ACQUIRE) < WRITERS || finds_left <= 0)
        return;
    require(occurrences(take_json(), "\"lasting\"") == WRITERS);
    for (const char *at = json; (at = strstr(at, "{\"a\":"));) {
        char *end;
        long long a = strtoll(at + strlen("{\"a\":"), &end, 10);
        require((end = strstr(end, "\"b\":")) && strtoll(end + strlen("\"b\":"), &end, 10) == a);
        if (*(at = end) == ',')
            __atomic_fetch_sub(&finds_left, 1, __ATOMIC_RELAXED);
    }
}

TEST(captures_see_each_scope_once_and_whole_while_scopes_come_and_go)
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
        OPEN(arguments_that_cannot_be_kept_are_counted),
        OPEN(an_overwritten_span_takes_its_arguments_along),
        OPEN(a_range_keeps_what_touches_it),
        OPEN(a_child_has_its_open_scope_under_its_own_id),
        OPEN(folded_scopes_keep_their_arguments_at_any_depth),
        OPEN(a_scope_that_stands_still_is_captured_from_its_begin),
        OPEN(a_scope_that_stood_still_before_the_recorder_started_has_its_true_begin),
        OPEN(a_fiber_takes_its_arguments_along_and_is_captured_while_it_waits),
        OPEN(calls_that_were_dropped_make_way_for_one_that_hangs),
        OPEN(captures_see_each_scope_once_and_whole_while_scopes_come_and_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "allocator.h"
#include "checker.h"

static bool colliding;

uint64_t __real_srg_hash(const char *text, size_t length);
uint64_t __wrap_srg_hash(const char *text, size_t length);
uint64_t __wrap_srg_hash(const char *text, size_t length)
{
    return colliding ? 42 : __real_srg_hash(text, length);
}

TEST(a_label_is_never_taken_for_another)
{
    struct checker seen;
    statreg_timeline *timeline = checked_timeline(&seen, 0);
    colliding = true;
    statreg_id first = statreg_timeline_label(timeline, "first");
    statreg_id second = statreg_timeline_label(timeline, "second");
    colliding = false;
    assert_int_equal(first, STATREG_TIMELINE_LABEL_BIT | 42);
    assert_int_equal(second, 0);
    assert_non_null(strstr(statreg_last_error(), "hash"));
    statreg_timeline_free(timeline);
}

static void infer(statreg_timeline *timeline, statreg_id workload, int times, bool commit)
{
    for (int i = 0; i < times; i++) {
        statreg_execution inference = statreg_timeline_begin_inference(timeline, workload);
        statreg_timeline_end(timeline,
                             statreg_timeline_begin_workload(timeline, workload, inference.id));
        statreg_timeline_end(timeline, inference);
        if (commit)
            statreg_timeline_commit(timeline);
    }
}

TEST(endless_inferences_stop_allocating)
{
    assert_ok(statreg_trace_start(0));
    for (int commit = 0; commit < 2; commit++) {
        struct checker seen = {0};
        statreg_graph *graph = statreg_graph_new(1000);
        struct statreg_timeline_sink sinks[] = {statreg_graph_sink(graph),
                                                {.commit = check_records, .context = &seen}};
        statreg_timeline *timeline = statreg_timeline_new(&(struct statreg_timeline_options){
            .sinks = sinks, .sink_count = 2, .trace = true, .max_pending = 1000});
        statreg_id workload = statreg_timeline_named(timeline, "conv", "workload");
        infer(timeline, workload, 100, commit);
        allocator = (struct allocator){.watching = true};
        infer(timeline, workload, 50000, commit);
        allocator.watching = false;
        assert_int_equal(allocator.requests, 0);
        statreg_timeline_free(timeline);
        statreg_graph_free(graph);
        assert_int_equal(seen.faults, 0);
        assert_int_equal(seen.total, 17 + 4 + (commit ? 50100 : 65) * 15);
    }
}

TEST(a_span_with_no_memory_for_its_name_is_named_by_its_type)
{
    assert_ok(statreg_trace_start(0));
    statreg_timeline *timeline =
        statreg_timeline_new(&(struct statreg_timeline_options){.trace = true});
    statreg_capture *capture = statreg_capture_new();
    assert_ok(statreg_capture_take(capture));
    allocator = (struct allocator){.watching = true, .first_refused = 1, .last_refused = SIZE_MAX};
    statreg_id network = statreg_timeline_named(timeline, "index", "network");
    allocator.watching = false;
    assert_ok(statreg_timeline_end(timeline, statreg_timeline_begin_inference(timeline, network)));
    assert_ok(statreg_capture_take(capture));
    assert_int_equal(statreg_capture_count(capture), 1);
    assert_string_equal(statreg_capture_at(capture, 0)->name, "inference");
    assert_ok(statreg_publish(statreg_global(), snapshot, 0));
    assert_flat("statreg/dropped/declarations", 1);
    statreg_capture_free(capture);
    statreg_timeline_free(timeline);
}

TEST(a_commit_with_no_memory_goes_in_parts_of_whole_calls)
{
    struct checker seen;
    statreg_timeline *timeline = checked_timeline(&seen, 0);
    infer(timeline, statreg_timeline_entity(timeline), 100, false);
    allocator = (struct allocator){.watching = true, .first_refused = 1, .last_refused = SIZE_MAX};
    int error = statreg_timeline_commit(timeline);
    allocator.watching = false;
    assert_ok(error);
    assert_in_range(seen.latest_count, 1, 72);
    assert_int_not_equal(seen.latest[0].type, STATREG_RECORD_LINK);
    assert_int_equal(seen.total, 17 + 1 + 100 * 15);
    assert_int_equal(seen.faults, 0);
    statreg_timeline_free(timeline);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_label_is_never_taken_for_another),
        cmocka_unit_test(endless_inferences_stop_allocating),
        cmocka_unit_test(a_commit_with_no_memory_goes_in_parts_of_whole_calls),
        WITH_FIXTURE(a_span_with_no_memory_for_its_name_is_named_by_its_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

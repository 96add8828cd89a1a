#include "../fault/starve.h"
#include "checker.h"

static void a_helper_is_whole_or_absent(void)
{
    struct checker seen = {0};
    struct statreg_timeline_sink sink = {.commit = check_records, .context = &seen};
    struct statreg_timeline_options options = {.sinks = &sink, .sink_count = 1};
    statreg_timeline *timeline;
    if (FAILS_TO_MAKE(timeline = statreg_timeline_new(&options))) {
        assert_int_equal(seen.total, 0);
        return;
    }
    assert_ok(statreg_timeline_commit(timeline));
    bool failed = FAILS_TO_MAKE(statreg_timeline_named(timeline, "a name", "a type"));
    assert_ok(statreg_timeline_commit(timeline));
    assert_int_equal(seen.total, failed ? 17 : 17 + 5);
    assert_true(statreg_timeline_named(timeline, "a name", "a type"));
    statreg_timeline_free(timeline);
    assert_int_equal(seen.label_count, 15 + 2);
    assert_int_equal(seen.faults, 0);
}

static void a_declaration_can_be_tried_again(void)
{
    struct checker seen;
    statreg_timeline *timeline = checked_timeline(&seen, 0);
    statreg_id id = statreg_timeline_reserve_id();
    bool failed = FAILS_TO_MAKE(statreg_timeline_declare(timeline, id, 0, NULL, "layer"));
    assert_int_equal(statreg_timeline_declare(timeline, id, 0, NULL, "layer"), failed ? id : 0);
    statreg_timeline_free(timeline);
    assert_int_equal(seen.total, 17 + 2);
    assert_int_equal(seen.faults, 0);
}

static void a_graph_keeps_nothing_after_a_gap(void)
{
    statreg_graph *graph;
    if (FAILS_TO_MAKE(graph = statreg_graph_new(0)))
        return;
    struct statreg_timeline_sink sink = statreg_graph_sink(graph);
    statreg_timeline *timeline =
        statreg_timeline_new(&(struct statreg_timeline_options){.sinks = &sink, .sink_count = 1});
    int error;
    STARVED(error = statreg_timeline_commit(timeline));
    assert_int_equal(error, allocator.refusals && allocator.last_refused ? -ENOMEM : 0);
    assert_true(statreg_timeline_entity(timeline));
    assert_int_equal(statreg_timeline_commit(timeline), error ? -ENOSPC : 0);
    statreg_timeline_free(timeline);
    statreg_graph_free(graph);
}

const struct scenario scenarios[] = {
    SCENARIO(a_helper_is_whole_or_absent),
    SCENARIO(a_declaration_can_be_tried_again),
    SCENARIO(a_graph_keeps_nothing_after_a_gap),
};
const size_t scenario_count = COUNT_OF(scenarios);

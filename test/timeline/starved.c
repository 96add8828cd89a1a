#include "../fault/starve.h"
#include "checker.h"

static void a_helper_is_whole_or_absent(void)
{
    struct checker seen = {0};
    struct statreg_timeline_sink sink = {check_records, &seen};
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

const struct scenario scenarios[] = {SCENARIO(a_helper_is_whole_or_absent)};
const size_t scenario_count = COUNT_OF(scenarios);

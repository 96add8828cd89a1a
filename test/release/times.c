/* Durations, scopes, regions and the trace. */
#include "cases.h"

static void assert_timer(const char *key, uint64_t count, int64_t sum, int64_t min, int64_t max)
{
    struct statreg_stat stat = stat_of(key);
    if (stat.count != count || stat.sum.low != (uint64_t)sum || stat.min != min || stat.max != max)
        fail_msg("%s has count %ju, sum %jd, min %jd and max %jd", key, (uintmax_t)stat.count,
                 (intmax_t)stat.sum.low, (intmax_t)stat.min, (intmax_t)stat.max);
}

static int64_t total_of(const char *name)
{
    int64_t total = 0;
    struct statreg_stat stat;
    for (size_t i = 0; statreg_snapshot_at(snapshot, i, &stat) == 0; i++)
        total += strcmp(stat.name, name) == 0 ? stat.value : 0;
    return total;
}

static void publish_without_mistakes(unsigned flags)
{
    publish(flags);
    assert_int_equal(total_of("statreg/scope_mismatches"), 0);
    assert_int_equal(total_of("statreg/dropped/scopes"), 0);
}

TEST(durations_of_every_kind_are_exact)
{
    static struct expected expected[FIELDS];
    struct summed_stats stats;
    use_fake_clock();
    open_group(&stats, "g");
    memset(expected, 0, sizeof expected);
    for (uint64_t turn = 0; turn < 6000; turn++) {
        struct sample sample = sample_at(1, turn);
        sample.value = sample.size >>= 14;
        side_for(turn)->in_durations(&stats, sample.detail, pass_time, &sample.size);
        expect_in_all(expected, sample);
    }
    one->in_durations(&stats, 0, pass_time, &(int64_t){-5});
    expect_in_all(expected, (struct sample){0});
    publish(0);
    assert_group("g", expected);
    assert_flat("statreg/dropped/clock", FIELDS);
    other->release(&stats);
}

static void spin(void *ns)
{
    uint64_t start = other->now();
    while ((int64_t)(one->now() - start) < *(const int64_t *)ns)
        continue;
}

/* It runs for long enough that the library moves on to the cycle counter, if it ever will. */
TEST(the_sides_share_the_real_clock)
{
    enum {
        ROUNDS = 20,
        SPIN_NS = 1000000,
        ROUNDING_NS = 1000,
    };
    struct summed_stats stats;
    open_group(&stats, "real");
    uint64_t start = one->now();
    for (int i = 0; i < ROUNDS; i++) {
        one->begin("real");
        (i % 2 ? one : other)->in_durations(&stats, 0, spin, &(int64_t){SPIN_NS});
        other->end("real");
    }
    uint64_t elapsed = other->now() - start;
    publish_without_mistakes(0);
    assert_flat("real/spread/count", ROUNDS);
    assert_flat("timer/real/count", ROUNDS);
    assert_in_range(stat_of("real/spread").min, SPIN_NS - ROUNDING_NS, elapsed);
    assert_in_range(flat_value("timer/real/sum") + ROUNDING_NS, flat_value("real/spread/sum"),
                    elapsed + 2 * ROUNDING_NS);
    other->release(&stats);
}

static void nest_the_other(void *ns)
{
    pass_time(&(int64_t){1});
    other->in_literal_scopes(pass_time, ns);
}

TEST(scopes_nest_across_sides)
{
    use_fake_clock();
    for (int round = 0; round < 3; round++) {
        for (int64_t ns = 1; ns <= 5000; ns++) {
            side_for((uint64_t)ns)->in_scope("outer", nest_the_other, &ns);
            side_for((uint64_t)ns + 2)->in_literal_scopes(pass_time, &(int64_t){ns << 30});
        }
        publish_without_mistakes(STATREG_RESET);
        assert_timer("timer/outer", 5000, 12507500, 2, 5001);
        assert_timer("timer/outer/a/literal/a name of several words", 5000, 12502500, 1, 5000);
        assert_timer("timer/a/literal", 5000, INT64_C(12502500) << 30, 1 << 30,
                     INT64_C(5000) << 30);
    }
}

TEST(one_side_ends_what_the_other_began)
{
    char name[16];
    use_fake_clock();
    for (int i = 0; i < 600; i++) {
        one->begin("job");
        fake_now_ns += 10;
        snprintf(name, sizeof name, "part/%d", i % 200);
        other->begin(name);
        fake_now_ns += 1 + (unsigned)i / 200;
        one->end(i % 2 ? name : NULL);
        other->end(i % 3 ? "job" : NULL);
    }
    publish_without_mistakes(0);
    assert_timer("timer/job", 600, 7200, 11, 13);
    assert_timer("timer/job/part%2F0", 3, 6, 1, 3);
    assert_timer("timer/job/part%2F199", 3, 6, 1, 3);
}

TEST(an_open_scope_gives_each_interval_its_part)
{
    use_fake_clock();
    for (int round = 0; round < 3; round++) {
        one->begin("long");
        fake_now_ns += 100;
        publish(STATREG_RESET);
        assert_timer("timer/long", 0, 100, 0, 0);
        fake_now_ns += 20;
        other->end("long");
        publish_without_mistakes(STATREG_RESET);
        assert_timer("timer/long", 1, 20, 120, 120);
    }
}

static void leave_one_open(void *ns)
{
    other->begin("forgotten");
    pass_time(ns);
}

static void end_the_block_early(void *ns)
{
    pass_time(ns);
    other->end("block");
    pass_time(ns);
}

TEST(mismatches_are_mended_and_counted)
{
    use_fake_clock();
    for (int round = 0; round < 3; round++) {
        one->in_scope("block", leave_one_open, &(int64_t){5});
        one->in_scope("block", end_the_block_early, &(int64_t){7});
        other->end("never");
    }
    publish(0);
    assert_timer("timer/block", 6, 36, 5, 7);
    assert_timer("timer/block/forgotten", 3, 15, 5, 5);
    assert_flat("statreg/scope_mismatches{cause=\"not_ended\",scope=\"forgotten\"}", 3);
    assert_flat("statreg/scope_mismatches{cause=\"not_open\",scope=\"block\"}", 3);
    assert_flat("statreg/scope_mismatches{cause=\"not_open\",scope=\"never\"}", 3);
    assert_int_equal(total_of("statreg/scope_mismatches"), 9);
}

static void descend(void *context)
{
    int *left = context;
    fake_now_ns++;
    if ((*left)-- > 0)
        (*left % 2 ? one : other)->in_scope("r", descend, left);
}

TEST(scopes_that_cannot_be_kept_are_dropped)
{
    use_fake_clock();
    for (int round = 0; round < 2; round++) {
        descend(&(int){STATREG_MAX_SCOPE_DEPTH + 3});
        one->in_scope("", nest_the_other, &(int64_t){1});
        one->in_scope("after", pass_time, &(int64_t){9});
    }
    publish(0);
    int64_t depth = STATREG_MAX_SCOPE_DEPTH + 3;
    assert_timer("timer/r", 2, 2 * depth, depth, depth);
    assert_timer("timer/after", 2, 18, 9, 9);
    assert_flat("statreg/dropped/scopes", 2 * (3 + 4));
    assert_int_equal(total_of("statreg/scope_mismatches"), 0);
}

TEST(a_pause_and_a_clock_that_steps_back_reach_both_sides)
{
    use_fake_clock();
    one->in_literal_scopes(pass_time, &(int64_t){1});
    one->begin("a");
    statreg_profile_pause();
    other->in_scope("literal", pass_time, &(int64_t){20});
    one->in_scope("literal", pass_time, &(int64_t){300});
    other->end("a");
    one->begin("a");
    statreg_profile_resume();
    other->end("a");
    publish_without_mistakes(STATREG_RESET);
    assert_timer("timer/a", 2, 321, 1, 320);
    assert_timer("timer/a/literal", 1, 1, 1, 1);

    one->in_scope("a", pass_time, &(int64_t){-4});
    other->in_scope("a", pass_time, &(int64_t){6});
    publish_without_mistakes(0);
    assert_timer("timer/a", 2, 6, 0, 6);
    assert_flat("statreg/dropped/clock", 1);
}

TEST(regions_warm_up_across_sides)
{
    struct other_stats stats;
    use_fake_clock();
    assert_ok(other->open_others(&stats, registry, NULL));
    for (int round = 0; round < 2; round++) {
        for (int64_t ns = 1; ns <= 6; ns++) {
            (ns % 2 ? one : other)->in_region(&stats.warmed, pass_time, &ns);
            statreg_region_add_work(&stats.warmed, 10);
        }
        publish(0);
        assert_timer("other/warmed", 4, 18, 3, 6);
        assert_flat("other/warmed/warmups", 2);
        assert_flat("other/warmed/work", 60);
        assert_ok(statreg_profile_reset(registry));
    }
    other_stats_release(&stats);
}

static void assert_event(const statreg_capture *capture, size_t *index, const char *name,
                         enum statreg_event_type type, uint64_t time_ns, uint64_t duration_ns)
{
    const struct statreg_event *event = statreg_capture_at(capture, (*index)++);
    assert_non_null(event);
    assert_string_equal(event->name, name);
    assert_int_equal(event->type, type);
    assert_int_equal(event->time_ns, time_ns);
    assert_int_equal(event->duration_ns, duration_ns);
}

TEST(scopes_and_regions_are_traced)
{
    enum {
        ROUNDS = 4
    };
    statreg_capture *capture = statreg_capture_new();
    assert_ok(statreg_capture_take(capture));
    use_fake_clock();
    one->in_scope("outer", nest_the_other, &(int64_t){1});
    assert_ok(statreg_trace_start(0));
    uint64_t start = fake_now_ns;
    for (int round = 0; round < ROUNDS; round++) {
        statreg_token token = statreg_span_begin("request");
        one->in_scope("outer", nest_the_other, &(int64_t){20});
        other->begin("handed over");
        one->in_region(statreg_region_named(registry, "kernel"), pass_time, &(int64_t){300});
        one->end(NULL);
        statreg_span_end(token);
    }
    statreg_trace_stop();
    one->in_scope("outer", nest_the_other, &(int64_t){1});

    assert_ok(statreg_capture_take(capture));
    size_t at = 0;
    for (int round = 0; round < ROUNDS; round++, start += 321) {
        assert_event(capture, &at, "a name of several words", STATREG_EVENT_SPAN, start + 1, 20);
        assert_event(capture, &at, "literal", STATREG_EVENT_SPAN, start + 1, 20);
        assert_event(capture, &at, "a", STATREG_EVENT_SPAN, start + 1, 20);
        assert_event(capture, &at, "outer", STATREG_EVENT_SPAN, start, 21);
        assert_event(capture, &at, "kernel", STATREG_EVENT_SPAN, start + 21, 300);
        assert_event(capture, &at, "handed over", STATREG_EVENT_SPAN, start + 21, 300);
        assert_event(capture, &at, "request", STATREG_EVENT_ASYNC_SPAN, start, 321);
    }
    assert_int_equal(statreg_capture_count(capture), at);
    statreg_capture_free(capture);
    publish_without_mistakes(0);
    assert_timer("timer/outer", ROUNDS + 2, 21 * ROUNDS + 4, 2, 21);
}

#if STATREG_VERSION_MINOR >= 1
static void fold_and_yield(void *fiber)
{
    statreg_trace_source("file", 1);
    fake_now_ns += 1;
    {
        STAT_SCOPE_WITH("carried", STATREG_SCOPE_FOLD);
        other->in_scope("inner", pass_time, &(int64_t){20});
    }
    statreg_fiber_switch(NULL);
    other->in_scope("carried", pass_time, &(int64_t){300});
    statreg_fiber_switch(fiber);
}

TEST(either_sides_scopes_can_be_folded_and_carried)
{
    statreg_fiber *fiber = statreg_fiber_new();
    use_fake_clock();
    assert_ok(statreg_trace_start(0));
    statreg_fiber_switch(fiber);
    for (uint64_t round = 0; round < 4; round++)
        side_for(round)->in_scope("carried", fold_and_yield, fiber);
    statreg_fiber_free(fiber);
    statreg_trace_stop();
    publish_without_mistakes(0);
    assert_timer("timer/carried", 12, 4 * (321 + 300), 20, 321);
    assert_timer("timer/carried/inner", 4, 80, 20, 20);
}
#endif

int run_time_cases(void)
{
    const struct CMUnitTest times[] = {
        WITH_FIXTURE(durations_of_every_kind_are_exact),
        WITH_GLOBAL(the_sides_share_the_real_clock),
        WITH_GLOBAL(scopes_nest_across_sides),
        WITH_GLOBAL(one_side_ends_what_the_other_began),
        WITH_GLOBAL(an_open_scope_gives_each_interval_its_part),
        WITH_GLOBAL(mismatches_are_mended_and_counted),
        WITH_GLOBAL(scopes_that_cannot_be_kept_are_dropped),
        WITH_GLOBAL(a_pause_and_a_clock_that_steps_back_reach_both_sides),
        WITH_FIXTURE(regions_warm_up_across_sides),
        WITH_GLOBAL(scopes_and_regions_are_traced),
#if STATREG_VERSION_MINOR >= 1
        WITH_GLOBAL(either_sides_scopes_can_be_folded_and_carried),
#endif
    };
    return cmocka_run_group_tests(times, NULL, NULL);
}

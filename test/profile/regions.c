/* Regions: warm-up, work, bad samples and resets. */
#include "common.h"

STAT_GROUP(solver_stats, STAT_REGION_EXPORTED(solve, .warmup = 1));

static statreg_region open_region(const char *label, uint64_t warmup)
{
    statreg_region region;
    assert_ok(
        statreg_region_open(&region, registry, label, &(struct statreg_options){.warmup = warmup}));
    return region;
}

#define assert_region(key, warmups, calls, total) \
    do {                                          \
        assert_flat(key "/warmups", warmups);     \
        assert_timer(key, calls, total);          \
    } while (0)

TEST(the_first_samples_are_only_counted)
{
    statreg_region region = open_region("solve", 1);
    statreg_region_record_seconds(&region, 9);
    statreg_region_record_seconds(&region, 1);
    statreg_region_record(&region, 3000000000);
    statreg_region_add_work(&region, 100);
    publish(0);
    assert_region("solve", 1, 2, 4000000000);
    struct statreg_stat stat = stat_of("solve");
    assert_true(stat.min == 1000000000 && stat.max == 3000000000);
    assert_close(statreg_stat_rate(&stat), 25, 0);
}

TEST(opening_again_only_raises_the_target)
{
    statreg_region handles[] = {open_region("r", 1), open_region("r", 2), open_region("r", 0)};
    statreg_region_add_work(&handles[0], 5);
    publish(0);
    assert_flat("r/work", 5);
    struct statreg_stat stat = stat_of("r");
    assert_true(isnan(statreg_stat_rate(&stat)));

    for (size_t i = 0; i < COUNT_OF(handles); i++)
        statreg_region_record(&handles[i], 10);
    statreg_region_record(statreg_region_named(registry, "r"), 1);
    publish(0);
    assert_int_equal(statreg_snapshot_count(snapshot), 1);
    assert_region("r", 2, 2, 11);
}

TEST(a_bad_label_gives_a_harmless_handle)
{
    statreg_region region;
    assert_int_equal(statreg_region_open(&region, registry, "", NULL), -EINVAL);
    assert_ok(statreg_add(registry, "counter", 1));
    const statreg_region handles[] = {region, *statreg_region_named(registry, ""),
                                      *statreg_region_named(registry, "counter"),
                                      *statreg_region_named(NULL, "r")};
    use_fake_clock();
    for (size_t i = 0; i < COUNT_OF(handles); i++) {
        STAT_REGION(&handles[i]);
        statreg_region_record(&handles[i], -1);
        statreg_region_add_work(&handles[i], 1);
        fake_now_ns--;
    }
    publish(0);
    assert_int_equal(statreg_snapshot_count(snapshot), 1);
    assert_flat("counter", 1);
}

TEST(samples_from_before_a_warmup_was_raised_count_toward_it)
{
    statreg_region region = open_region("r", 0);
    for (int i = 0; i < 10; i++)
        statreg_region_record(&region, 1);
    open_region("r", 3);
    statreg_region_record(&region, 1);
    open_region("r", 12);
    statreg_region_record(&region, 100);
    statreg_region_record(&region, 1);
    publish(0);
    assert_region("r", 1, 12, 12);
}

TEST(a_bad_time_is_counted_and_uses_no_warmup)
{
    static const double bad[] = {-1e-12, NAN, INFINITY, -INFINITY, 1e10};
    statreg_region region = open_region("r", 1);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        statreg_region_record_seconds(&region, bad[i]);
    statreg_region_record(&region, -1);
    statreg_region_record(&region, 50);
    statreg_region_record_seconds(&region, 2.6e-9);
    publish(0);
    assert_region("r", 1, 1, 3);
    assert_flat("statreg/dropped/region_time", 6);
}

TEST(work_saturates_and_is_counted_once)
{
    statreg_region region = open_region("r", 0);
    statreg_region_add_work(&region, UINT64_MAX);
    publish(0);
    assert_absent("statreg/dropped/work");
    statreg_region_add_work(&region, UINT64_MAX);
    statreg_region_add_work(&region, 1);
    publish(0);
    publish(STATREG_RESET);
    assert_int_equal(stat_of("r").work, UINT64_MAX);
    assert_region("r", 0, 0, 0);
    assert_flat("statreg/dropped/work", 1);

    statreg_region_add_work(&region, 3);
    publish(0);
    assert_flat("r/work", 3);
}

TEST(only_a_full_reset_warms_up_again)
{
    statreg_region region = open_region("r", 1);
    statreg_region_record(&region, 9);
    publish(STATREG_RESET);
    statreg_region_record(&region, 1);
    publish(0);
    assert_region("r", 0, 1, 1);

    statreg_region_add_work(&region, 4);
    assert_ok(statreg_profile_reset(registry));
    statreg_region_record(&region, 8);
    statreg_region_record(&region, 2);
    publish(0);
    assert_region("r", 1, 1, 2);
    assert_flat("r/work", 0);
}

TEST(a_pause_records_nothing_and_uses_no_warmup)
{
    statreg_region region = open_region("r", 1);
    statreg_profile_pause();
    statreg_region_record(&region, 100);
    statreg_region_add_work(&region, 100);
    statreg_profile_resume();
    statreg_region_record(&region, 9);
    publish(0);
    assert_region("r", 1, 0, 0);
    assert_flat("r/work", 0);
}

TEST(a_field_takes_every_macro)
{
    struct solver_stats stats;
    assert_ok(solver_stats_init_in(&stats, registry, "first", NULL, 0));
    use_fake_clock();
    STAT_EVENT(stats, solve, 900);
    STAT_EVENT(stats, solve, 1);
    {
        STAT_DURATION(stats, solve);
        fake_now_ns += 10;
    }
    {
        STAT_REGION(&stats.solve);
        fake_now_ns += 100;
    }
    {
        STAT_REGION(statreg_region_named(registry, "first/solve"));
        fake_now_ns--;
    }
    solver_stats_release(&stats);
    publish(0);
    assert_region("first/solve", 1, 4, 111);
    assert_flat("statreg/dropped/clock", 1);
}

enum {
    THREADS = 4,
    SAMPLES = 500000,
    WARMUP = 3 * SAMPLES
};

static void record_sevens(void *region, size_t thread)
{
    (void)thread;
    for (int i = 0; i < SAMPLES; i++) {
        statreg_region_record(region, 7);
        statreg_region_add_work(region, 2);
    }
}

static void check_whole_samples(void *unused)
{
    (void)unused;
    publish(0);
    struct statreg_stat stat = stat_of("r");
    assert_int_equal(stat.sum.low, 7 * stat.count);
    assert_true(stat.warmups <= WARMUP);
}

TEST(warmup_is_exact_across_threads)
{
    statreg_region region = open_region("r", WARMUP);
    run_threads(THREADS, record_sevens, check_whole_samples, &region);
    publish(0);
    assert_region("r", WARMUP, SAMPLES, UINT64_C(7) * SAMPLES);
    assert_flat("r/work", 2 * THREADS * SAMPLES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(the_first_samples_are_only_counted),
        WITH_FIXTURE(opening_again_only_raises_the_target),
        WITH_FIXTURE(samples_from_before_a_warmup_was_raised_count_toward_it),
        WITH_FIXTURE(a_bad_label_gives_a_harmless_handle),
        WITH_FIXTURE(a_bad_time_is_counted_and_uses_no_warmup),
        WITH_FIXTURE(work_saturates_and_is_counted_once),
        WITH_FIXTURE(only_a_full_reset_warms_up_again),
        WITH_FIXTURE(a_pause_records_nothing_and_uses_no_warmup),
        WITH_FIXTURE(a_field_takes_every_macro),
        WITH_FIXTURE(warmup_is_exact_across_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

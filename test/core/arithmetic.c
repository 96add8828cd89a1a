/* Means and variances against exact arithmetic, out to the ends of int64. */
#include "support.h"

#define EXACT 1e-14
#define RECORD(target, ...) \
    record(target, (const int64_t[]){__VA_ARGS__}, COUNT_OF(((const int64_t[]){__VA_ARGS__})))

/* Records into the key "x" through a new handle, and publishes. */
static struct statreg_stat record(statreg_registry *target, const int64_t *samples, size_t count)
{
    statreg_stddev stddev;
    assert_ok(statreg_stddev_open(&stddev, target, "x", NULL));
    for (size_t i = 0; i < count; i++)
        statreg_stddev_record(&stddev, samples[i]);
    assert_ok(statreg_publish(target, snapshot, 0));
    return stat_of("x");
}

TEST(offsets_are_taken_against_the_first_sample)
{
    struct statreg_stat stat = RECORD(registry, 10, 20, 30);
    assert_flat("x/count", 3);
    assert_flat("x/sum", 60);
    assert_flat("x/sumoffset", 30);
    assert_flat("x/sumsqoffset", 500);
    assert_close(statreg_stat_mean(&stat), 20, 0);
    assert_close(statreg_stat_variance(&stat), 100, EXACT);
    assert_close(statreg_stat_stddev(&stat), 10, EXACT);

    publish(STATREG_RESET);
    stat = RECORD(registry, 13, 14);
    assert_flat("x/sumoffset", 7);
    assert_flat("x/sumsqoffset", 25);
    assert_int_equal(stat.min, 13);
    assert_int_equal(stat.max, 14);
}

TEST(variance_divides_by_one_less_than_the_count)
{
    struct statreg_stat stat = RECORD(registry, 2, 4, 4, 4, 5, 5, 7, 9);
    assert_close(statreg_stat_variance(&stat), 32.0 / 7, EXACT);
}

TEST(too_few_samples_give_nan)
{
    struct statreg_stat stat = record(registry, NULL, 0);
    assert_true(isnan(statreg_stat_mean(&stat)));
    assert_int_equal(stat.min, 0);
    assert_int_equal(stat.max, 0);
    stat = RECORD(registry, 5);
    assert_close(statreg_stat_mean(&stat), 5, 0);
    assert_true(isnan(statreg_stat_variance(&stat)));
}

TEST(two_handles_pool_their_samples)
{
    RECORD(registry, 10, 20);
    struct statreg_stat stat = RECORD(registry, 110, 120);
    assert_close(statreg_stat_variance(&stat), 10100.0 / 3, EXACT);
}

TEST(merged_registries_pool_their_samples)
{
    statreg_registry *other = statreg_registry_new();
    RECORD(registry, 10, 20);
    RECORD(other, 110, 120);
    statreg_registry_free(other);
    assert_ok(statreg_update(registry, snapshot));
    publish(0);
    struct statreg_stat stat = stat_of("x");
    assert_close(statreg_stat_variance(&stat), 10100.0 / 3, EXACT);
    assert_int_equal(stat.min, 10);
    assert_int_equal(stat.max, 120);
}

TEST(seconds_in_nanoseconds_do_not_overflow)
{
    struct statreg_stat stat = RECORD(registry, 0, 4000000000);
    assert_close(statreg_stat_variance(&stat), 8e18, EXACT);
    assert_int_equal(flat_error("x/sumsqoffset"), -ERANGE);
}

TEST(a_sum_beyond_int64_keeps_its_mean)
{
    const int64_t big = INT64_C(1) << 62;
    statreg_avg avg;
    assert_ok(statreg_avg_open(&avg, registry, "avg", NULL));
    for (int i = 0; i < 4; i++)
        statreg_avg_record(&avg, -big);
    struct statreg_stat stat = RECORD(registry, big, big, big, big);
    assert_close(statreg_stat_sum(&stat), 0x1p64, 0);
    assert_close(statreg_stat_mean(&stat), 0x1p62, 0);
    assert_close(statreg_stat_variance(&stat), 0, 0);
    assert_int_equal(flat_error("x/sum"), -ERANGE);
    assert_flat("x/sumsqoffset", 0);
    stat = stat_of("avg");
    assert_close(statreg_stat_mean(&stat), -0x1p62, 0);
}

TEST(the_extremes_of_int64_are_samples)
{
    RECORD(registry, INT64_MIN, INT64_MAX, INT64_MIN, INT64_MAX);
    struct statreg_stat stat = RECORD(registry, INT64_MIN, INT64_MIN, INT64_MAX, INT64_MAX);
    assert_flat("x/sum", -4);
    assert_int_equal(stat.min, INT64_MIN);
    assert_int_equal(stat.max, INT64_MAX);
    assert_close(statreg_stat_mean(&stat), -0.5, 0);
    assert_close(statreg_stat_variance(&stat), 0x1p126 * 8 / 7, EXACT);
}

static void assert_narrow_spread_at(int64_t base)
{
    int64_t samples[30000];
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        samples[i] = base + (int64_t)(i % 3);
    struct statreg_stat stat = record(registry, samples, COUNT_OF(samples));
    assert_close(statreg_stat_mean(&stat), (double)(base + 1), EXACT);
    assert_close(statreg_stat_stddev(&stat), sqrt(20000.0 / 29999), EXACT);
    publish(STATREG_RESET);
}

TEST(a_narrow_spread_survives_a_large_mean)
{
    assert_narrow_spread_at(1000000000000);
    assert_narrow_spread_at(INT64_MAX - 2);
    assert_narrow_spread_at(INT64_MIN);
}

TEST(counters_wrap)
{
    statreg_counter counter;
    assert_ok(statreg_counter_open(&counter, registry, "handle", NULL));
    statreg_counter_add(&counter, INT64_MAX);
    assert_ok(statreg_add(registry, "name", INT64_MIN));
    publish(0);
    statreg_counter_add(&counter, 1);
    assert_ok(statreg_add(registry, "name", -1));
    publish(STATREG_RESET);
    assert_flat("handle", INT64_MIN);
    assert_flat("name", INT64_MAX);
    statreg_counter_add(&counter, -3);
    publish(0);
    assert_flat("handle", -3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(offsets_are_taken_against_the_first_sample),
        WITH_FIXTURE(variance_divides_by_one_less_than_the_count),
        WITH_FIXTURE(too_few_samples_give_nan),
        WITH_FIXTURE(two_handles_pool_their_samples),
        WITH_FIXTURE(merged_registries_pool_their_samples),
        WITH_FIXTURE(seconds_in_nanoseconds_do_not_overflow),
        WITH_FIXTURE(a_sum_beyond_int64_keeps_its_mean),
        WITH_FIXTURE(the_extremes_of_int64_are_samples),
        WITH_FIXTURE(a_narrow_spread_survives_a_large_mean),
        WITH_FIXTURE(counters_wrap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Gauges that are set, raised and lowered. */
#include "support.h"

STAT_GROUP(levels, STAT_STATIC(plain), STAT_STATIC(ranged, .range = true), STAT_STATIC_REAL(real),
           STAT_STATIC_REAL(real_ranged, .range = true));

static struct levels stats;

static int open_levels(void **state)
{
    return fixture_setup(state) || levels_init_in(&stats, registry, "g", NULL, 0);
}

static int release_levels(void **state)
{
    levels_release(&stats);
    return fixture_teardown(state);
}

static void assert_range(int64_t min, int64_t max, int64_t count)
{
    assert_flat("g/ranged/min", min);
    assert_flat("g/ranged/max", max);
    assert_flat("g/ranged/count", count);
}

TEST(a_reset_keeps_the_value_and_restarts_the_range)
{
    const int64_t values[] = {3, INT64_MIN, INT64_MAX, -5};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        STAT_EVENT(stats, plain, values[i]);
        STAT_EVENT(stats, ranged, values[i]);
    }
    publish(STATREG_RESET);
    assert_range(INT64_MIN, INT64_MAX, 4);
    assert_absent("g/plain/count");

    publish(STATREG_RESET);
    assert_flat("g/plain", -5);
    assert_flat("g/ranged", -5);
    assert_range(0, 0, 0);

    statreg_gauge_add(&stats.ranged, 1);
    statreg_gauge_add(&stats.ranged, -3);
    publish(0);
    assert_flat("g/ranged", -7);
    assert_range(-7, -4, 2);
}

TEST(a_real_gauge_keeps_every_bit)
{
    const double values[] = {0.1, -0.0, 5e-324, -1e308, INFINITY, NAN};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        STAT_EVENT(stats, real, values[i]);
        publish(STATREG_RESET);
        struct statreg_stat stat = stat_of("g/real");
        assert_memory_equal(&stat.real, &values[i], sizeof(double));
    }
    assert_int_equal(flat_error("g/real"), -ERANGE);
}

TEST(a_real_range_is_ordered_by_value_and_skips_nan)
{
    const double values[] = {-1.5, NAN, -2.5, -0.25, -NAN};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        STAT_EVENT(stats, real_ranged, values[i]);
    publish(STATREG_RESET);
    struct statreg_stat stat = stat_of("g/real_ranged");
    assert_close(stat.real_min, -2.5, 0);
    assert_close(stat.real_max, -0.25, 0);
    assert_int_equal(stat.count, 5);

    STAT_EVENT(stats, real_ranged, NAN);
    publish(0);
    stat = stat_of("g/real_ranged");
    assert_true(stat.count == 1 && isnan(stat.real_min) && isnan(stat.real_max));
}

TEST(a_zeroed_gauge_returns_with_its_whole_level)
{
    statreg_gauge_add(&stats.plain, 5);
    publish(STATREG_RESET_GAUGES);
    assert_flat("g/plain", 5);
    publish(0);
    assert_flat("g/plain", 0);
    statreg_gauge_add(&stats.plain, 1);
    publish(0);
    assert_flat("g/plain", 6);
}

enum {
    RAISES = 250000,
    LOWERINGS = 300000
};

static void raise_or_lower(void *unused, size_t thread)
{
    (void)unused;
    for (int i = 0; i < (thread ? LOWERINGS : RAISES); i++) {
        statreg_gauge_add(&stats.plain, thread ? -1 : 1);
        statreg_gauge_add(&stats.ranged, thread ? -1 : 1);
        statreg_real_gauge_add(&stats.real, thread ? -0.25 : 0.25);
    }
}

static void reset_and_count(void *updates)
{
    publish(STATREG_RESET);
    struct statreg_stat stat = stat_of("g/ranged");
    assert_true(-LOWERINGS <= stat.min && stat.min <= stat.max && stat.max <= RAISES);
    *(uint64_t *)updates += stat.count;
}

TEST(a_level_raised_here_and_lowered_there_is_exact)
{
    uint64_t updates = 0;
    run_threads(2, raise_or_lower, reset_and_count, &updates);
    reset_and_count(&updates);
    assert_int_equal(updates, RAISES + LOWERINGS);
    assert_flat("g/plain", RAISES - LOWERINGS);
    assert_flat("g/ranged", RAISES - LOWERINGS);
    assert_close(stat_of("g/real").real, (RAISES - LOWERINGS) * 0.25, 0);
}

TEST(the_words_of_a_gauge_never_straddle_a_cache_line)
{
    for (int length = 1; length <= 64; length++) {
        char key[80];
        statreg_gauge gauge;
        snprintf(key, sizeof key, "%0*d", length, 0);
        assert_int_equal(statreg_gauge_open(&gauge, registry, key, NULL), 0);
        assert_int_not_equal(gauge.handle.position_, 0);
        assert_int_equal(gauge.handle.position_ % sizeof(struct statreg_gauge_words_), 0);
        statreg_release(&gauge.handle);
    }
}

#define WITH_LEVELS(name) cmocka_unit_test_setup_teardown(name, open_levels, release_levels)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_LEVELS(a_reset_keeps_the_value_and_restarts_the_range),
        WITH_LEVELS(a_real_gauge_keeps_every_bit),
        WITH_LEVELS(a_real_range_is_ordered_by_value_and_skips_nan),
        WITH_LEVELS(a_zeroed_gauge_returns_with_its_whole_level),
        WITH_LEVELS(a_level_raised_here_and_lowered_there_is_exact),
        WITH_LEVELS(the_words_of_a_gauge_never_straddle_a_cache_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

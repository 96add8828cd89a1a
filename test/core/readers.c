/* Readers are independent of each other. */
#include "sample_stats.h"

TEST(a_reset_is_invisible_to_a_later_reader)
{
    struct sample_stats stats;
    sample_stats_open(&stats, "g");
    sample_stats_record(&stats, 100);
    publish(STATREG_RESET);
    sample_stats_record(&stats, 101);

    statreg_reader *second = statreg_reader_new(registry, NULL);
    assert_ok(statreg_reader_publish(second, snapshot, 0));
    assert_flat("g/runs", 201);
    assert_flat("g/batch/sum", 201);
    assert_flat("g/errors/refused", 201);
    assert_int_equal(stat_of("g/run_ns").min, 100);
    statreg_reader_free(second);

    publish(0);
    assert_flat("g/runs", 101);
    assert_flat("g/batch/sum", 101);
    assert_flat("g/errors/refused", 101);
    assert_int_equal(stat_of("g/run_ns").min, 101);
    sample_stats_release(&stats);
}

TEST(each_reader_has_the_extremes_of_its_own_interval)
{
    struct sample_stats stats;
    statreg_reader *slow = statreg_reader_new(registry, NULL);
    sample_stats_open(&stats, "g");
    for (int64_t value = 1; value <= 9; value++) {
        sample_stats_record(&stats, value);
        publish(STATREG_RESET);
        assert_int_equal(stat_of("g/run_ns").min, value);
        if (value % 3)
            continue;
        assert_ok(statreg_reader_publish(slow, snapshot, STATREG_RESET));
        assert_flat("g/runs", 3 * (value - 1));
        assert_int_equal(stat_of("g/run_ns").min, value - 2);
        assert_int_equal(stat_of("g/run_ns").max, value);
    }
    sample_stats_release(&stats);
}

TEST(resetting_gauges_is_invisible_to_other_readers)
{
    statreg_gauge gauge;
    statreg_reader *other = statreg_reader_new(registry, NULL);
    assert_ok(statreg_gauge_open(&gauge, registry, "level", NULL));
    statreg_gauge_set(&gauge, 80);
    publish(STATREG_RESET_GAUGES);
    assert_ok(statreg_reader_publish(other, snapshot, 0));
    assert_flat("level", 80);
    publish(0);
    assert_flat("level", 0);

    statreg_gauge_add(&gauge, 1);
    assert_ok(statreg_reader_publish(other, snapshot, 0));
    publish(0);
    assert_flat("level", 81);
}

static uint64_t interval_until(uint64_t now_ns)
{
    fake_now_ns = now_ns;
    publish(STATREG_RESET);
    return statreg_snapshot_get_info(snapshot)->interval_ns;
}

/* As when two threads read the clock in one order and reset in the other. */
TEST(no_time_is_in_two_intervals)
{
    use_fake_clock();
    uint64_t start = fake_now_ns;
    assert_int_equal(interval_until(start + 3000), 3000);
    assert_int_equal(interval_until(start + 2000), 0);
    assert_int_equal(interval_until(start + 4000), 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(a_reset_is_invisible_to_a_later_reader),
        WITH_FIXTURE(each_reader_has_the_extremes_of_its_own_interval),
        WITH_FIXTURE(resetting_gauges_is_invisible_to_other_readers),
        WITH_FIXTURE(no_time_is_in_two_intervals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

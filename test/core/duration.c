/* STAT_DURATION and the clock behind it. */
#include "sample_stats.h"

enum way_out {
    FALL_THROUGH,
    RETURN,
    BREAK,
    CONTINUE,
    GOTO,
    WAYS_OUT
};

static void take_10_ns(const struct sample_stats *stats, enum way_out way)
{
    fake_now_ns += 1000;
    for (int i = 0; i < 1; i++) {
        STAT_DURATION(*stats, run_ns);
        fake_now_ns += 10;
        if (way == RETURN)
            return;
        if (way == BREAK)
            break;
        if (way == CONTINUE)
            continue;
        if (way == GOTO)
            goto out;
    }
    fake_now_ns += 1000;
out:
    fake_now_ns += 1000;
}

TEST(a_duration_ends_by_every_way_out)
{
    struct sample_stats stats;
    use_fake_clock();
    sample_stats_open(&stats, "g");
    for (enum way_out way = FALL_THROUGH; way < WAYS_OUT; way++) {
        take_10_ns(&stats, way);
        publish(STATREG_RESET);
        assert_flat("g/run_ns/count", 1);
        assert_flat("g/run_ns/sum", 10);
    }
    sample_stats_release(&stats);
}

TEST(durations_nest_and_suit_every_kind)
{
    struct sample_stats stats;
    use_fake_clock();
    sample_stats_open(&stats, "g");
    {
        STAT_DURATION(stats, runs);
        fake_now_ns += 1;
        STAT_DURATION(stats, batch);
        fake_now_ns += 10;
        STAT_DURATION(stats, errors, 1);
        STAT_DURATION(stats, usdt_only);
        {
            STAT_DURATION(stats, depth);
            fake_now_ns += 100;
        }
        fake_now_ns += 1000;
    }
    publish(0);
    assert_flat("g/runs", 1111);
    assert_flat("g/batch/sum", 1110);
    assert_flat("g/errors/refused", 1100);
    assert_flat("g/depth", 100);
    sample_stats_release(&stats);
}

STAT_GROUP(unit_stats, STAT_EXPORTED(busy, .unit = "ms"), STAT_AVG_EXPORTED(wait, .unit = "us"),
           STAT_HISTOGRAM_EXPORTED(latency, .unit = "ms"), STAT_STATIC(last, .unit = "seconds"),
           STAT_STATIC_REAL(exact, .unit = "seconds"), STAT_AVG_EXPORTED(plain),
           STAT_AVG_EXPORTED(ticks, .unit = "ticks"), STAT_STATIC_REAL(real_ns));

static void time_into_each(const struct unit_stats *stats, uint64_t ns)
{
    STAT_DURATION(*stats, busy);
    STAT_DURATION(*stats, wait);
    STAT_DURATION(*stats, latency);
    STAT_DURATION(*stats, last);
    STAT_DURATION(*stats, exact);
    STAT_DURATION(*stats, plain);
    STAT_DURATION(*stats, ticks);
    STAT_DURATION(*stats, real_ns);
    fake_now_ns += ns;
}

TEST(a_duration_is_in_its_keys_unit)
{
    struct unit_stats stats;
    use_fake_clock();
    assert_ok(unit_stats_init_in(&stats, registry, "g", NULL, 0));
    time_into_each(&stats, 2500600400);
    publish(0);
    assert_flat("g/busy", 2501);
    assert_flat("g/wait/sum", 2500600);
    assert_flat("g/latency/sum", 2501);
    assert_flat("g/last", 3);
    assert_close(stat_of("g/exact").real, 2.5006004, 1e-15);
    assert_flat("g/plain/sum", 2500600400);
    assert_flat("g/ticks/sum", 2500600400);
    assert_close(stat_of("g/real_ns").real, 2500600400, 0);
    assert_absent("statreg/dropped/short_durations");
    unit_stats_release(&stats);
}

TEST(durations_below_the_unit_add_up_or_are_counted)
{
    struct unit_stats stats;
    use_fake_clock();
    assert_ok(unit_stats_init_in(&stats, registry, "g", NULL, 0));
    for (int i = 0; i < 1000; i++)
        time_into_each(&stats, 300300);
    publish(0);
    assert_flat("g/busy", 300);
    assert_flat("g/wait/sum", 300300);
    assert_flat("g/latency/count", 1000);
    assert_flat("statreg/dropped/short_durations", 2000); /* latency and last */
    unit_stats_release(&stats);
}

TEST(the_first_creators_unit_counts)
{
    struct unit_stats stats;
    statreg_avg first;
    use_fake_clock();
    assert_ok(
        statreg_avg_open(&first, registry, "g/plain", &(struct statreg_options){.unit = "ms"}));
    assert_ok(unit_stats_init_in(&stats, registry, "g", NULL, 0));
    time_into_each(&stats, 7000000);
    publish(0);
    assert_flat("g/plain/sum", 7);
    unit_stats_release(&stats);
    statreg_release(&first.handle);
}

TEST(a_clock_that_steps_back_gives_zero)
{
    struct sample_stats stats;
    use_fake_clock();
    sample_stats_open(&stats, "g");
    {
        STAT_DURATION(stats, run_ns);
        fake_now_ns -= 5;
    }
    publish(0);
    assert_flat("g/run_ns/count", 1);
    assert_flat("g/run_ns/sum", 0);
    sample_stats_release(&stats);
}

/* A reading between two of the system's, so that being descheduled only widens the bounds. */
struct reading {
    uint64_t before, ours, after;
};

static struct reading read_clocks(void)
{
    struct reading reading;
    reading.before = system_ns(CLOCK_MONOTONIC_RAW);
    reading.ours = statreg_now();
    reading.after = system_ns(CLOCK_MONOTONIC_RAW);
    return reading;
}

TEST(the_restored_clock_is_within_a_thousandth_of_the_systems)
{
    use_fake_clock();
    assert_int_equal(statreg_now(), fake_now_ns);
    assert_ok(statreg_set_clock(NULL, NULL));
    /* Several stretches, to cover the time before calibration and after it. */
    for (int stretch = 0; stretch < 5; stretch++) {
        struct reading start = read_clocks();
        nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
        struct reading end = read_clocks();
        uint64_t least = end.before - start.after, most = end.after - start.before;
        assert_in_range(end.ours - start.ours, least - least / 1000, most + most / 1000);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(a_duration_ends_by_every_way_out),
        WITH_FIXTURE(durations_nest_and_suit_every_kind),
        WITH_FIXTURE(a_duration_is_in_its_keys_unit),
        WITH_FIXTURE(durations_below_the_unit_add_up_or_are_counted),
        WITH_FIXTURE(the_first_creators_unit_counts),
        WITH_FIXTURE(a_clock_that_steps_back_gives_zero),
        WITH_FIXTURE(the_restored_clock_is_within_a_thousandth_of_the_systems),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

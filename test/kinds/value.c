/* Reading one stat with no publish, and the guard for what is in flight. */
#include "support.h"

STAT_GROUP(read_stats, STAT_EXPORTED(hits), STAT_AVG_EXPORTED(batch), STAT_STDDEV_EXPORTED(spread),
           STAT_DETAILED_EXPORTED(errors), STAT_HISTOGRAM_EXPORTED(wait),
           STAT_REGION_EXPORTED(solve), STAT_STATIC(depth, .range = true), STAT_STATIC_REAL(load));

static struct read_stats stats;
static statreg_snapshot *storage;

static int setup(void **state)
{
    static const char *const causes[] = {"timeout", "refused"};
    return fixture_setup(state) || !(storage = statreg_snapshot_new()) ||
           read_stats_init_in(&stats, registry, "s", NULL, 0) ||
           statreg_set_details(&stats.errors, causes, 2);
}

static int teardown(void **state)
{
    read_stats_release(&stats);
    statreg_snapshot_free(storage);
    return fixture_teardown(state);
}

static struct statreg_stat reading(const struct statreg_handle *handle)
{
    struct statreg_stat stat;
    assert_ok(statreg_read(handle, storage, &stat));
    return stat;
}

static void record(int64_t sample)
{
    STAT_EVENT(stats, hits, sample);
    STAT_EVENT(stats, batch, sample);
    STAT_EVENT(stats, spread, sample);
    STAT_EVENT(stats, errors, sample, 1);
    STAT_EVENT(stats, wait, sample);
    STAT_EVENT(stats, solve, sample);
    STAT_EVENT(stats, depth, sample);
    STAT_EVENT(stats, load, (double)sample / 4);
}

static void assert_range(struct statreg_stat stat, uint64_t count, int64_t min, int64_t max)
{
    assert_int_equal(stat.count, count);
    assert_int_equal(stat.min, min);
    assert_int_equal(stat.max, max);
}

TEST(a_reading_ignores_resets_and_leaves_the_interval_alone)
{
    const struct statreg_handle ranged[] = {stats.spread.handle, stats.wait.handle,
                                            stats.solve.handle, stats.depth.handle};
    statreg_slot *slot;
    assert_ok(statreg_slot_get(registry, "s/hits", &slot));
    statreg_slot_add(slot, 1000);
    record(1);
    record(100);
    publish(STATREG_RESET | STATREG_RESET_GAUGES);
    assert_int_equal(statreg_gauge_value(&stats.depth), 100);
    record(10);
    record(30);
    for (size_t i = 0; i < COUNT_OF(ranged); i++)
        assert_range(reading(&ranged[i]), 4, 1, 100);
    record(20);
    publish(STATREG_RESET);
    for (size_t i = 0; i < COUNT_OF(ranged); i++)
        assert_range(stat_of(reading(&ranged[i]).key), 3, 10, 30);
    assert_flat("s/hits", 60);

    assert_int_equal(statreg_counter_value(&stats.hits), 1161);
    assert_int_equal(reading(&stats.hits.handle).value, 1161);
    assert_int_equal(reading(&stats.batch.handle).sum.low, 161);
    assert_int_equal(reading(&stats.spread.handle).offset, 1);
    assert_close(statreg_real_gauge_value(&stats.load), 5, 0);
    assert_close(reading(&stats.load.handle).real, 5, 0);
    struct statreg_stat stat = reading(&stats.errors.handle);
    assert_int_equal(statreg_stat_bin(&stat, 1), 161);
    stat = reading(&stats.wait.handle);
    assert_close(statreg_stat_quantile(&stat, 0.5), 20, 0);
    assert_int_equal(statreg_snapshot_count(storage), 1);

    assert_ok(statreg_restart(registry));
    assert_int_equal(statreg_counter_value(&stats.hits), 0);
    assert_int_equal(reading(&stats.wait.handle).count, 0);
}

TEST(real_kinds_read_in_their_own_unit)
{
    statreg_real_counter joules;
    statreg_real_histogram score;
    assert_ok(statreg_real_counter_open(&joules, registry, "joules", NULL));
    assert_ok(statreg_real_histogram_open(&score, registry, "score", NULL));
    for (int i = 0; i < 3; i++) {
        statreg_real_counter_add(&joules, 0.1);
        statreg_real_histogram_record(&score, 0.25);
    }
    assert_close(statreg_real_counter_value(&joules), 0.3, 0);
    assert_int_equal(reading(&joules.handle).kind, STATREG_REAL_COUNTER);
    struct statreg_stat stat = reading(&score.handle);
    assert_close(statreg_stat_sum(&stat), 0.75, 0);
}

TEST(one_snapshot_serves_readings_and_publishes_in_turn)
{
    record(7);
    for (int i = 0; i < 2; i++) {
        publish(0);
        assert_flat("s/batch/sum", 7);
        assert_flat("s/depth", 7);
        assert_ok(statreg_read(&stats.wait.handle, snapshot, NULL));
        assert_flat("s/wait/sum", 7);
        assert_absent("s/batch/sum");
    }
}

TEST(a_handle_that_is_not_open_reads_as_nothing)
{
    static const struct read_stats closed;
    assert_int_equal(statreg_counter_value(&closed.hits), 0);
    assert_int_equal(statreg_gauge_value(&closed.depth), 0);
    assert_int_equal(statreg_read(&closed.wait.handle, storage, NULL), -EBADF);
    assert_int_equal(statreg_read(&stats.wait.handle, NULL, NULL), -EFAULT);
    STAT_IN_FLIGHT(closed, depth);
}

enum {
    ROUNDS = 12,
    WRITERS = 3,
    SAMPLES = 30000,
    SAMPLE = 5,
};

static uint64_t begun, finished, published, last_read;
static bool interval_was_wrong;

static void take_interval(void)
{
    struct statreg_stat stat;
    if (statreg_publish(registry, snapshot, STATREG_RESET) ||
        statreg_snapshot_find(snapshot, "s/wait", &stat))
        abort();
    interval_was_wrong |= stat.sum.low != stat.count * SAMPLE ||
                          (stat.count && (stat.min != SAMPLE || stat.max != SAMPLE));
    published += stat.count;
}

/* Each round's threads exit, and leave their lanes to the next. */
static void write_or_publish(void *goal, size_t thread)
{
    while (thread == WRITERS && __atomic_load_n(&finished, __ATOMIC_ACQUIRE) < *(uint64_t *)goal)
        take_interval();
    for (int i = 0; thread < WRITERS && i < SAMPLES; i++) {
        __atomic_fetch_add(&begun, 1, __ATOMIC_SEQ_CST);
        STAT_EVENT(stats, hits);
        STAT_EVENT(stats, batch, SAMPLE);
        STAT_EVENT(stats, wait, SAMPLE);
        __atomic_fetch_add(&finished, 1, __ATOMIC_SEQ_CST);
    }
}

static void read_meanwhile(void *unused)
{
    (void)unused;
    uint64_t least = __atomic_load_n(&finished, __ATOMIC_SEQ_CST);
    int64_t hits = statreg_counter_value(&stats.hits);
    struct statreg_stat batch = reading(&stats.batch.handle), wait = reading(&stats.wait.handle);
    uint64_t most = __atomic_load_n(&begun, __ATOMIC_SEQ_CST);
    assert_in_range(hits, least, most);
    assert_in_range(batch.count, least, most);
    assert_int_equal(batch.sum.low, batch.count * SAMPLE);
    assert_in_range(wait.count, last_read, most);
    assert_int_equal(wait.sum.low, wait.count * SAMPLE);
    assert_int_equal(statreg_stat_bin(&wait, SAMPLE), last_read = wait.count);
}

TEST(readings_race_writers_that_exit_and_a_publisher)
{
    uint64_t goal = 0;
    for (int round = 0; round < ROUNDS; round++) {
        goal += (uint64_t)WRITERS * SAMPLES;
        run_threads(WRITERS + 1, write_or_publish, read_meanwhile, &goal);
        assert_int_equal(statreg_counter_value(&stats.hits), goal);
        assert_int_equal(reading(&stats.wait.handle).count, goal);
    }
    take_interval();
    assert_int_equal(published, goal);
    assert_false(interval_was_wrong);
}

static int64_t depth_inside(int levels)
{
    STAT_IN_FLIGHT(stats, depth);
    if (levels == 1)
        return statreg_gauge_value(&stats.depth);
    return depth_inside(levels - 1);
}

TEST(a_guard_lowers_its_gauge_on_every_way_out)
{
    assert_int_equal(depth_inside(3), 3);
    const statreg_gauge *next = &stats.depth;
    for (;;) {
        STAT_IN_FLIGHT_HANDLE(next++);
        STAT_IN_FLIGHT_HANDLE(&stats.depth);
        assert_int_equal(statreg_gauge_value(&stats.depth), 2);
        break;
    }
    assert_ptr_equal(next, &stats.depth + 1);
    assert_int_equal(statreg_gauge_value(&stats.depth), 0);
    assert_range(reading(&stats.depth.handle), 10, 0, 3);
}

#define WITH_STATS(name) cmocka_unit_test_setup_teardown(name, setup, teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_STATS(a_reading_ignores_resets_and_leaves_the_interval_alone),
        WITH_STATS(real_kinds_read_in_their_own_unit),
        WITH_STATS(one_snapshot_serves_readings_and_publishes_in_turn),
        WITH_STATS(a_handle_that_is_not_open_reads_as_nothing),
        WITH_STATS(readings_race_writers_that_exit_and_a_publisher),
        WITH_STATS(a_guard_lowers_its_gauge_on_every_way_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

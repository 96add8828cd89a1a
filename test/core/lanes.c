/* The rare paths of a lane: spills, strays, growth, and runs that pass from one key to another. */
#include <pthread.h>

#include "support.h"

static void record_times(const statreg_histogram *histogram, int64_t sample, uint64_t times)
{
    for (uint64_t i = 0; i < times; i++)
        statreg_histogram_record(histogram, sample);
}

static __int128_t sum_of(const struct statreg_stat *stat)
{
    return (__int128_t)stat->sum.high * ((__int128_t)1 << 64) + stat->sum.low;
}

TEST(an_avg_is_exact_on_both_sides_of_what_a_word_can_hold)
{
    const int64_t edge = INT64_C(1) << 41;
    const int64_t samples[] = {0, -1, edge - 1, edge, -edge, -edge - 1, INT64_MAX, INT64_MIN};
    statreg_avg avg;
    assert_ok(statreg_avg_open(&avg, registry, "a", NULL));
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        for (int times = 0; times < 5000; times++)
            statreg_avg_record(&avg, samples[i]);
        publish(STATREG_RESET);
        struct statreg_stat stat = stat_of("a");
        assert_int_equal(stat.count, 5000);
        assert_true(sum_of(&stat) == (__int128_t)samples[i] * 5000);
    }
}

/* The word of the widest packed bucket has room for 2^19 spilled samples. */
TEST(a_bucket_is_exact_however_often_it_spills)
{
    const int64_t top = INT64_C(1) << 40;
    const int64_t samples[] = {0, 1, 2, 128, 129, 1000000, top / 2 + 1, top, top + 1};
    const uint64_t times = (1 << 20) + 77;
    statreg_histogram histogram;
    assert_ok(statreg_histogram_open(&histogram, registry, "h", NULL));
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        record_times(&histogram, samples[i], times);
        publish(STATREG_RESET);
        struct statreg_stat stat = stat_of("h");
        assert_int_equal(stat.bin_count, 1);
        assert_int_equal(stat.bins[0], times);
        assert_int_equal(stat.count, times);
        assert_true(sum_of(&stat) == (__int128_t)samples[i] * times);
        assert_true(statreg_stat_bucket_bound(&stat, stat.first_bin) >= samples[i]);
        assert_true(!stat.first_bin ||
                    statreg_stat_bucket_bound(&stat, stat.first_bin - 1) < samples[i]);
    }
    for (int round = 0; round < 1000; round++) {
        record_times(&histogram, 0, 7);
        record_times(&histogram, 1, 3);
    }
    publish(0);
    struct statreg_stat stat = stat_of("h");
    assert_int_equal(statreg_stat_bin(&stat, 0), 7000);
    assert_int_equal(statreg_stat_bin(&stat, 1), 3000);
}

enum {
    KEYS = 3000, /* of each kind, which is some 160,000 words */
    WRITERS = 3,
    ROUNDS = 40,
};

static struct far {
    statreg_counter counter;
    statreg_avg avg;
    statreg_stddev stddev;
    statreg_histogram histogram;
} far[KEYS];

static uint64_t received[4];

static void open_far_keys(void)
{
    char name[32];
    for (int i = 0; i < KEYS; i++) {
#define OPEN(kind)                               \
    snprintf(name, sizeof name, #kind "/%d", i); \
    assert_ok(statreg_##kind##_open(&far[i].kind, registry, name, NULL))
        OPEN(counter);
        OPEN(avg);
        OPEN(stddev);
        OPEN(histogram);
    }
}

static void record_far(const struct far *stats)
{
    statreg_counter_add(&stats->counter, 1);
    statreg_avg_record(&stats->avg, 5);
    statreg_stddev_record(&stats->stddev, 5);
    statreg_histogram_record(&stats->histogram, 5);
}

static void receive(void *unused)
{
    struct statreg_stat stat;
    (void)unused;
    publish(STATREG_RESET);
    for (size_t i = 0; statreg_snapshot_at(snapshot, i, &stat) == 0; i++) {
        assert_int_equal(stat.sum.low, 5 * stat.count);
        received[i / KEYS] += stat.count + (uint64_t)stat.value;
    }
}

static void record_backwards(void *unused, size_t thread)
{
    (void)unused;
    for (size_t step = 0; step < (size_t)KEYS * ROUNDS; step++)
        record_far(&far[KEYS - 1 - (step + thread * 700) % KEYS]);
}

static size_t lane_limit(void)
{
    return statreg_view_address_()->arrays.words[STATREG_LIMIT_];
}

/* It must come first, while the main thread's lane is short. */
TEST(a_lane_grows_over_a_far_key_only_once_that_is_busy)
{
    open_far_keys();
    const struct far *last = &far[KEYS - 1];
    for (int i = 0; i < 1000; i++)
        record_far(last);
    assert_in_range(lane_limit(), 1, 4096);
    publish(0);
    assert_flat("histogram/2999/count", 1000);

    for (int i = 0; i < 1000000; i++)
        record_far(last);
    assert_true(lane_limit() > last->histogram.handle.position_);
    publish(0);
    assert_flat("counter/2999", 1001000);
    assert_flat("avg/2999/sum", 5005000);
    assert_flat("stddev/2999/sum", 5005000);
    assert_flat("histogram/2999/sum", 5005000);
}

TEST(lanes_that_grow_under_a_publisher_lose_nothing)
{
    open_far_keys();
    run_threads(WRITERS, record_backwards, receive, NULL);
    receive(NULL);
    for (size_t kind = 0; kind < COUNT_OF(received); kind++)
        assert_int_equal(received[kind], (uint64_t)WRITERS * KEYS * ROUNDS);
}

TEST(a_released_key_keeps_its_figures_while_another_has_its_run)
{
    statreg_histogram first, second;
    assert_ok(statreg_histogram_open(&first, registry, "first", NULL));
    uintptr_t position = first.handle.position_;
    record_times(&first, 1000, 2);
    record_times(&first, 1000000, 1);
    statreg_release(&first.handle);
    publish(0);

    assert_ok(statreg_histogram_open(&second, registry, "second", NULL));
    assert_int_equal(second.handle.position_, position);
    record_times(&second, 7, 1);
    statreg_snapshot_free(snapshot);
    snapshot = statreg_snapshot_new();
    publish(0);
    assert_flat("second/sum", 7);
    struct statreg_stat stat = stat_of("first");
    assert_close(statreg_stat_quantile(&stat, 0.5), 1000, 0.01);

    assert_ok(statreg_histogram_open(&first, registry, "first", NULL));
    record_times(&first, 1000000, 2);
    publish(0);
    stat = stat_of("first");
    assert_int_equal(stat.bins[0], 2);
    assert_int_equal(stat.bins[stat.bin_count - 1], 3);
    assert_flat("second/count", 1);
}

TEST(what_an_index_got_before_it_had_a_name_is_in_the_total_alone)
{
    statreg_detailed parts;
    assert_ok(statreg_detailed_open(&parts, registry, "d", NULL));
    statreg_detailed_add(&parts, 5, 0);
    assert_ok(statreg_set_details(&parts, (const char *[]){"a"}, 1));
    statreg_detailed_add(&parts, 2, 0);
    publish(0);
    assert_flat("d", 7);
    assert_flat("d/a", 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(a_lane_grows_over_a_far_key_only_once_that_is_busy),
        WITH_FIXTURE(lanes_that_grow_under_a_publisher_lose_nothing),
        WITH_FIXTURE(an_avg_is_exact_on_both_sides_of_what_a_word_can_hold),
        WITH_FIXTURE(a_bucket_is_exact_however_often_it_spills),
        WITH_FIXTURE(a_released_key_keeps_its_figures_while_another_has_its_run),
        WITH_FIXTURE(what_an_index_got_before_it_had_a_name_is_in_the_total_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

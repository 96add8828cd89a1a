/* Histograms, checked against the sorted samples themselves. */
#include "support.h"

enum {
    SAMPLES = 2000
};

static statreg_histogram open_histogram(const char *name, const struct statreg_options *options)
{
    statreg_histogram histogram;
    assert_ok(statreg_histogram_open(&histogram, registry, name, options));
    return histogram;
}

/* Every power of two up to `bits` is as likely as any other. */
static int64_t random_sample(uint64_t *seed, unsigned bits)
{
    uint64_t shift = 64 - bits + next_random(seed) % bits;
    return (int64_t)(next_random(seed) >> shift);
}

static int ascending(const void *a, const void *b)
{
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

static __int128_t sum_of(const struct statreg_stat *stat)
{
    return stat->sum.high * ((__int128_t)1 << 64) + stat->sum.low;
}

static void assert_bins(const char *key, const uint64_t *expected, size_t count)
{
    struct statreg_stat stat = stat_of(key);
    for (size_t i = 0; i <= count; i++)
        assert_int_equal(statreg_stat_bin(&stat, i), i < count ? expected[i] : 0);
}

TEST(every_rank_is_within_one_percent_and_the_rest_is_exact)
{
    statreg_histogram histogram = open_histogram("h", NULL);
    for (unsigned bits = 3; bits <= 63; bits += 10) {
        int64_t samples[SAMPLES];
        uint64_t seed = bits;
        __int128_t sum = 0;
        for (size_t i = 0; i < SAMPLES; i++) {
            sum += samples[i] = random_sample(&seed, bits);
            statreg_histogram_record(&histogram, samples[i]);
        }
        qsort(samples, SAMPLES, sizeof *samples, ascending);
        publish(STATREG_RESET);

        struct statreg_stat stat = stat_of("h");
        assert_int_equal(stat.count, SAMPLES);
        assert_true(sum_of(&stat) == sum);
        assert_int_equal(stat.min, samples[0]);
        assert_int_equal(stat.max, samples[SAMPLES - 1]);
        for (size_t rank = 1; rank <= SAMPLES; rank++)
            assert_close(statreg_stat_quantile(&stat, (double)rank / SAMPLES),
                         (double)samples[rank - 1], 0.01);
    }
}

/* A bucket's edges are its worst cases. The extremes keep min and max from narrowing it. */
TEST(both_edges_of_every_bucket_are_within_one_percent)
{
    statreg_histogram histogram = open_histogram("h", NULL);
    const struct statreg_stat automatic = {.kind = STATREG_HISTOGRAM};
    int64_t high = -1;
    for (size_t bucket = 0; high < INT64_MAX; bucket++) {
        int64_t low = high + 1;
        high = statreg_stat_bucket_bound(&automatic, bucket);
        assert_true(high >= low);
        const int64_t samples[] = {0, low, high, INT64_MAX};
        for (size_t i = 0; i < COUNT_OF(samples); i++)
            statreg_histogram_record(&histogram, samples[i]);
        publish(STATREG_RESET);

        struct statreg_stat stat = stat_of("h");
        assert_int_equal(statreg_stat_bin(&stat, bucket), 2 + (low == 0) + (high == INT64_MAX));
        assert_close(statreg_stat_quantile(&stat, 0.5), (double)low, 0.01);
        assert_close(statreg_stat_quantile(&stat, 0.75), (double)high, 0.01);
    }
}

TEST(a_quantile_without_meaning_is_nan)
{
    statreg_histogram histogram = open_histogram("h", NULL);
    publish(0);
    struct statreg_stat stat = stat_of("h");
    assert_true(isnan(statreg_stat_quantile(&stat, 0.5)));

    statreg_histogram_record(&histogram, 1000001);
    publish(0);
    stat = stat_of("h");
    assert_close(statreg_stat_quantile(&stat, 0), 1000001, 0);
    assert_close(statreg_stat_quantile(&stat, 1), 1000001, 0);
    const double senseless[] = {-0.1, 1.1, NAN};
    for (size_t i = 0; i < COUNT_OF(senseless); i++)
        assert_true(isnan(statreg_stat_quantile(&stat, senseless[i])));
}

TEST(merged_parts_equal_the_whole)
{
    statreg_histogram whole = open_histogram("whole", NULL);
    uint64_t seed = 1;
    for (unsigned bits = 63; bits >= 9; bits -= 9) {
        statreg_registry *other = statreg_registry_new();
        statreg_histogram part;
        assert_ok(statreg_histogram_open(&part, other, "parts", NULL));
        for (size_t i = 0; i < SAMPLES; i++) {
            int64_t sample = random_sample(&seed, bits);
            statreg_histogram_record(&part, sample);
            statreg_histogram_record(&whole, sample);
        }
        assert_ok(statreg_publish(other, snapshot, 0));
        statreg_registry_free(other);
        assert_ok(statreg_update(registry, snapshot));
    }
    publish(0);
    struct statreg_stat merged = stat_of("parts"), direct = stat_of("whole");
    assert_int_equal(merged.count, 7 * SAMPLES);
    assert_true(sum_of(&merged) == sum_of(&direct) && merged.sum.high > 0);
    assert_int_equal(merged.min, direct.min);
    assert_int_equal(merged.max, direct.max);
    assert_int_equal(merged.first_bin, direct.first_bin);
    assert_int_equal(merged.bin_count, direct.bin_count);
    assert_memory_equal(merged.bins, direct.bins, direct.bin_count * sizeof *direct.bins);
}

TEST(a_negative_sample_is_counted_apart)
{
    statreg_histogram histograms[] = {
        open_histogram("automatic", NULL),
        open_histogram("wide", &(struct statreg_options){.bucket_width = 10, .bucket_count = 3}),
    };
    /* As a thread's first sample, and once its cell exists. */
    const int64_t samples[] = {-1, 5, -1, INT64_MIN};
    for (size_t i = 0; i < COUNT_OF(histograms); i++)
        for (size_t j = 0; j < COUNT_OF(samples); j++)
            statreg_histogram_record(&histograms[i], samples[j]);
    publish(0);
    assert_flat("statreg/dropped/negative", 6);
    assert_flat("automatic/count", 1);
    assert_flat("automatic/sum", 5);
    assert_int_equal(stat_of("automatic").min, 5);
    assert_bins("wide", (uint64_t[]){1}, 1);
}

TEST(explicit_bounds_are_inclusive_and_end_in_an_open_bucket)
{
    const int64_t bounds[] = {0, 10, 1000}, samples[] = {0, 1, 10, 11, 500, 1000, 1001, INT64_MAX};
    statreg_histogram histogram =
        open_histogram("h", &(struct statreg_options){.bounds = bounds, .bound_count = 3});
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        statreg_histogram_record(&histogram, samples[i]);
    publish(0);
    assert_bins("h", (uint64_t[]){1, 2, 3, 2}, 4);
    struct statreg_stat stat = stat_of("h");
    assert_int_equal(statreg_stat_bucket_bound(&stat, 2), 1000);
    assert_int_equal(statreg_stat_bucket_bound(&stat, 3), INT64_MAX);
    assert_close(statreg_stat_quantile(&stat, 5.0 / 8), (11 + 1000) / 2.0, 1e-9);
}

TEST(fixed_width_buckets_end_in_an_open_one)
{
    static uint64_t expected[STATREG_MAX_BUCKETS];
    statreg_histogram histogram = open_histogram(
        "h", &(struct statreg_options){.bucket_width = 7, .bucket_count = STATREG_MAX_BUCKETS});
    for (int64_t sample = 0; sample < 7 * STATREG_MAX_BUCKETS; sample++) {
        statreg_histogram_record(&histogram, sample);
        expected[sample / 7]++;
    }
    statreg_histogram_record(&histogram, INT64_MAX);
    expected[STATREG_MAX_BUCKETS - 1]++;
    publish(0);
    assert_bins("h", expected, STATREG_MAX_BUCKETS);
}

TEST(other_buckets_do_not_merge)
{
    statreg_registry *other = statreg_registry_new();
    statreg_histogram theirs;
    assert_ok(statreg_histogram_open(&theirs, other, "h", NULL));
    statreg_histogram_record(&theirs, 1);
    assert_ok(statreg_publish(other, snapshot, 0));
    statreg_registry_free(other);

    open_histogram("h", &(struct statreg_options){.bucket_width = 10, .bucket_count = 3});
    assert_int_equal(statreg_update(registry, snapshot), -EPROTOTYPE);
    publish(0);
    assert_flat("h/count", 0);
}

enum {
    WRITERS = 3,
    POWERS = 63,
    ROUNDS = 3000
};

struct race {
    statreg_histogram histogram;
    uint64_t seen;
};

/* A power of two is its bucket's bound, so the buckets determine every other figure. */
static void record_powers(void *context, size_t thread)
{
    const struct race *race = context;
    for (size_t i = 0; i < ROUNDS * POWERS; i++)
        statreg_histogram_record(&race->histogram, (int64_t)1 << (i + thread * 20) % POWERS);
}

static void check_agreement(void *context)
{
    publish(STATREG_RESET);
    struct statreg_stat stat = stat_of("h");
    uint64_t count = 0;
    __int128_t sum = 0;
    int64_t min = 0, max = 0;
    for (size_t i = 0; i < stat.bin_count; i++) {
        if (!stat.bins[i])
            continue;
        max = statreg_stat_bucket_bound(&stat, stat.first_bin + i);
        min = min ? min : max;
        count += stat.bins[i];
        sum += (__int128_t)max * stat.bins[i];
    }
    assert_int_equal(stat.count, count);
    assert_true(sum_of(&stat) == sum);
    assert_int_equal(stat.min, min);
    assert_int_equal(stat.max, max);
    ((struct race *)context)->seen += count;
}

TEST(no_snapshot_is_torn)
{
    struct race race = {open_histogram("h", NULL), 0};
    run_threads(WRITERS, record_powers, check_agreement, &race);
    check_agreement(&race);
    assert_int_equal(race.seen, WRITERS * ROUNDS * POWERS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(every_rank_is_within_one_percent_and_the_rest_is_exact),
        WITH_FIXTURE(both_edges_of_every_bucket_are_within_one_percent),
        WITH_FIXTURE(a_quantile_without_meaning_is_nan),
        WITH_FIXTURE(merged_parts_equal_the_whole),
        WITH_FIXTURE(a_negative_sample_is_counted_apart),
        WITH_FIXTURE(explicit_bounds_are_inclusive_and_end_in_an_open_bucket),
        WITH_FIXTURE(fixed_width_buckets_end_in_an_open_one),
        WITH_FIXTURE(other_buckets_do_not_merge),
        WITH_FIXTURE(no_snapshot_is_torn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Series as data, re-binning, and round bounds. */
#include "support.h"

static const struct statreg_options round_options = {STATREG_ROUND_BOUNDS};

static struct statreg_stat record(const char *name, const struct statreg_options *options,
                                  const int64_t *samples, size_t count)
{
    statreg_histogram histogram;
    assert_ok(statreg_histogram_open(&histogram, registry, name, options));
    for (size_t i = 0; i < count; i++)
        statreg_histogram_record(&histogram, samples[i]);
    publish(0);
    return stat_of(name);
}

TEST(a_power_of_two_ends_its_bucket_at_any_scale_and_factor)
{
    struct statreg_stat stat = record("h", NULL, (int64_t[]){0, 0, 1, 3, 4, 5}, 6);
    struct statreg_exponential layout;
    uint64_t counts[4];

    assert_ok(statreg_stat_rebin(&stat, 0, 0.25, &layout, counts, 4));
    assert_int_equal(layout.zero_count, 2);
    assert_int_equal(layout.first, -2);
    assert_int_equal(layout.length, 4);
    assert_memory_equal(counts, ((uint64_t[]){1, 0, 2, 1}), sizeof counts);
    assert_ok(statreg_stat_rebin(&stat, -1, 1, &layout, counts, 3));
    assert_int_equal(layout.first, 0);
    assert_memory_equal(counts, ((uint64_t[]){1, 2, 1}), 3 * sizeof *counts);
    assert_ok(statreg_stat_rebin(&stat, 8, 0x1p1023, &layout, NULL, 0));
    assert_int_equal(layout.first, 1023 * 256);
    assert_int_equal(layout.length, 596);
}

TEST(rebinning_refuses_what_it_cannot_do)
{
    struct statreg_stat stat = record("h", NULL, (int64_t[]){1, 4}, 2);
    struct statreg_exponential layout;
    uint64_t counts[2];

    assert_int_equal(statreg_stat_rebin(&stat, 0, 1, &layout, counts, 2), -ENOBUFS);
    assert_int_equal(layout.length, 3);
    assert_int_equal(statreg_stat_rebin(&stat, 9, 1, &layout, NULL, 0), -EINVAL);
    assert_int_equal(statreg_stat_rebin(&stat, 0, NAN, &layout, NULL, 0), -EINVAL);
    assert_int_equal(statreg_stat_rebin(&stat, 0, 1, NULL, NULL, 0), -EFAULT);
    stat = record("own", &(struct statreg_options){.bucket_width = 1, .bucket_count = 9}, NULL, 0);
    assert_int_equal(statreg_stat_rebin(&stat, 0, 1, &layout, NULL, 0), -ENOTSUP);
}

TEST(round_bounds_are_fine_and_survive_a_merge)
{
    for (size_t i = 101; i < round_options.bound_count; i++)
        assert_in_range(round_options.bounds[i] - round_options.bounds[i - 1], 1,
                        round_options.bounds[i - 1] / 40);
    struct statreg_stat stat = record("h", &round_options, (int64_t[]){0, 2001, 2001, 250000}, 4);
    assert_close(statreg_stat_quantile(&stat, 0.75), 2001, 0.0125);

    assert_ok(statreg_update(registry, snapshot));
    publish(0);
    char *text = snapshot_text(snapshot, STATREG_PROMETHEUS);
    assert_non_null(strstr(text, "h_bucket{le=\"100000.0\"} 6\nh_bucket{le=\"250000.0\"} 8\n"));
    free(text);
}

static int print_series(void *stream, const struct statreg_series *series)
{
    fprintf(stream, "%s=%g ", series->metric ? series->metric->name : "", series->value);
    return series->value < 0;
}

static void assert_visit(uint64_t known, int result, const char *expected)
{
    char text[100] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    assert_int_equal(statreg_snapshot_each_series(snapshot, known, print_series, stream), result);
    fclose(stream);
    assert_string_equal(text, expected);
}

TEST(a_known_edition_spares_the_names_until_a_key_comes)
{
    assert_int_equal(statreg_snapshot_series_edition(snapshot), 0);
    assert_int_equal(statreg_snapshot_each_series(NULL, 0, print_series, NULL), -EFAULT);
    assert_ok(statreg_add(registry, "b", 1));
    publish(0);
    uint64_t edition = statreg_snapshot_series_edition(snapshot);
    assert_visit(0, 0, "b_total=1 ");
    assert_ok(statreg_add(registry, "b", 1));
    publish(0);
    assert_visit(edition, 0, "=2 ");
    assert_ok(statreg_add(registry, "a", -1));
    publish(0);
    assert_visit(edition, 1, "a_total=-1 ");
}

static size_t buckets_seen;

static int count_buckets(void *context, const struct statreg_series *series)
{
    (void)context;
    buckets_seen += series->bucket_count;
    return 0;
}

static void *visit_all(void *unused)
{
    statreg_snapshot_each_series(snapshot, 0, count_buckets, NULL);
    return unused;
}

TEST(the_most_buckets_fit_the_least_stack)
{
    record("h", &(struct statreg_options){.bucket_width = 1, .bucket_count = STATREG_MAX_BUCKETS},
           NULL, 0);
    run_on_least_stack(visit_all);
    assert_int_equal(buckets_seen, STATREG_MAX_BUCKETS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(a_power_of_two_ends_its_bucket_at_any_scale_and_factor),
        WITH_FIXTURE(rebinning_refuses_what_it_cannot_do),
        WITH_FIXTURE(round_bounds_are_fine_and_survive_a_merge),
        WITH_FIXTURE(a_known_edition_spares_the_names_until_a_key_comes),
        WITH_FIXTURE(the_most_buckets_fit_the_least_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Building, copying, merging, subtracting and filtering snapshots. */
#include "expected.h"
#include "support.h"

static statreg_snapshot *other;
static statreg_builder *builder;

static int setup(void **state)
{
    other = statreg_snapshot_new();
    builder = statreg_builder_new();
    return fixture_setup(state);
}

static int teardown(void **state)
{
    statreg_snapshot_free(other);
    statreg_builder_free(builder);
    return fixture_teardown(state);
}

#define WITH_BOTH(name) cmocka_unit_test_setup_teardown(name, setup, teardown)
#define COUNTER(key, n) (&(struct statreg_stat){.name = (key), .value = (n)})

static void record(const struct summed_stats *stats, struct expected *expected, uint64_t seed,
                   uint64_t count)
{
    for (uint64_t i = 0; i < count; i++) {
        record_events(stats, sample_at(seed, i));
        if (expected)
            expect_in_all(expected, sample_at(seed, i));
    }
}

static void open_group(struct summed_stats *stats, const char *instance)
{
    assert_ok(summed_stats_init_in(stats, registry, instance, NULL, 0));
    name_details(stats);
}

TEST(merging_intervals_gives_the_whole)
{
    static struct expected expected[FIELDS];
    struct summed_stats stats;
    open_group(&stats, "g");
    for (uint64_t seed = 0; seed < 6; seed++) {
        record(&stats, expected, seed, 3000 * (seed % 3));
        assert_ok(statreg_publish(registry, other, STATREG_RESET));
        assert_ok(statreg_snapshot_merge(snapshot, other));
    }
    summed_stats_release(&stats);
    assert_group("g", expected);
}

TEST(a_copy_and_a_rebuild_outlive_their_source)
{
    static struct expected expected[FIELDS];
    struct summed_stats stats;
    struct statreg_stat stat;
    open_group(&stats, "g");
    record(&stats, expected, 1, 5000);
    assert_ok(statreg_publish(registry, other, STATREG_RESET));
    summed_stats_release(&stats);
    for (size_t i = statreg_snapshot_count(other); i-- > 0;) {
        assert_ok(statreg_snapshot_at(other, i, &stat));
        assert_ok(statreg_builder_add(builder, &stat));
    }
    assert_ok(statreg_snapshot_copy(snapshot, other));
    assert_ok(statreg_publish(registry, other, STATREG_RESET));
    assert_group("g", expected);
    assert_ok(statreg_builder_finish(builder, snapshot));
    assert_group("g", expected);
}

TEST(subtracting_gives_the_interval_and_marks_old_extremes)
{
    statreg_stddev spread;
    statreg_histogram sizes;
    assert_ok(statreg_stddev_open(&spread, registry, "spread", NULL));
    assert_ok(statreg_histogram_open(&sizes, registry, "sizes", NULL));
    static const int64_t samples[] = {1, 5000, /* then */ 2001, 3000, 9000};
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        if (i == 2)
            assert_ok(statreg_publish(registry, other, 0));
        statreg_stddev_record(&spread, samples[i]);
        statreg_histogram_record(&sizes, samples[i]);
        assert_ok(statreg_add(registry, "total", samples[i]));
    }
    publish(0);
    assert_ok(statreg_snapshot_subtract(snapshot, other));
    assert_true(statreg_snapshot_get_info(snapshot)->reset);
    assert_flat("total", 14001);

    struct statreg_stat stat = stat_of("spread");
    assert_int_equal(stat.count, 3);
    assert_int_equal(stat.squares[0], 2001 * 2001 + 3000 * 3000 + 9000 * 9000);
    assert_true(stat.unknown.min && !stat.unknown.max);
    assert_true(isnan(statreg_stat_figure(&stat, STATREG_FIGURE_MIN)));
    assert_true(statreg_stat_figure(&stat, STATREG_FIGURE_MAX) == 9000);

    stat = stat_of("sizes");
    assert_flat("sizes/sum", 14001);
    assert_true(stat.unknown.min);
    assert_in_range(stat.min, 1980, 2001);
    assert_close(statreg_stat_quantile(&stat, 0.5), 3000, 0.01);
}

TEST(a_total_that_fell_is_a_restart)
{
    assert_ok(statreg_builder_add(builder, COUNTER("fell", 100)));
    assert_ok(statreg_builder_add(builder, COUNTER("rose", 100)));
    assert_ok(statreg_builder_add(builder, COUNTER("gone", 100)));
    assert_ok(statreg_builder_finish(builder, other));
    assert_ok(statreg_builder_add(builder, COUNTER("fell", 30)));
    assert_ok(statreg_builder_add(builder, COUNTER("rose", 130)));
    assert_ok(statreg_builder_add(builder, COUNTER("new", 7)));
    assert_ok(statreg_builder_finish(builder, snapshot));
    assert_ok(statreg_snapshot_subtract(snapshot, other));
    assert_flat("fell", 30);
    assert_flat("rose", 30);
    assert_flat("new", 7);
    assert_absent("gone");
}

static void build_wait(statreg_snapshot *out, const char *unit)
{
    const struct statreg_options options = {.unit = unit};
    assert_ok(statreg_builder_add(builder, COUNTER("a", 1)));
    assert_ok(statreg_builder_add(
        builder, &(struct statreg_stat){
                     .name = "wait", .kind = STATREG_AVG, .options = &options, .count = 1}));
    assert_ok(statreg_builder_finish(builder, out));
}

static void assert_names_both_units(int error)
{
    assert_int_equal(error, -EPROTOTYPE);
    assert_non_null(strstr(statreg_last_error(), "'ms' and 'ns'"));
}

TEST(two_units_are_refused_and_nothing_changes)
{
    build_wait(snapshot, "ms");
    build_wait(other, "ns");
    assert_names_both_units(statreg_snapshot_merge(snapshot, other));
    assert_names_both_units(statreg_snapshot_subtract(snapshot, other));
    assert_flat("a", 1);
    assert_ok(statreg_update(registry, snapshot));
    assert_names_both_units(statreg_update(registry, other));
    publish(0);
    assert_flat("a", 1);
    build_wait(other, NULL);
    assert_ok(statreg_update(registry, other));
}

TEST(details_are_merged_by_name)
{
    const struct statreg_options first = {.details = (const char *[]){"a", "b"}, .detail_count = 2},
                                 second = {.details = (const char *[]){"c", "a"},
                                           .detail_count = 2};
    struct statreg_stat stat = {.name = "d", .kind = STATREG_DETAILED, .value = 3, .bin_count = 2};
    stat.bins = (const uint64_t[]){1, 2};
    stat.options = &first;
    assert_ok(statreg_builder_merge(builder, &stat));
    stat.options = &second;
    assert_ok(statreg_builder_merge(builder, &stat));
    assert_ok(statreg_builder_finish(builder, snapshot));
    assert_flat("d", 6);
    assert_flat("d/a", 3);
    assert_flat("d/b", 2);
    assert_flat("d/c", 1);
}

TEST(a_builder_refuses_what_a_registry_would)
{
    struct statreg_stat stat = {.name = "x", .kind = STATREG_AVG, .sum = {5, 0}};
    assert_int_equal(statreg_builder_add(builder, &stat), -EDOM);
    stat.count = 1;
    assert_ok(statreg_builder_add(builder, &stat));
    assert_int_equal(statreg_builder_add(builder, &stat), -EEXIST);
    assert_int_equal(statreg_builder_add(builder, COUNTER("x/sum", 1)), -EEXIST);
    assert_int_equal(statreg_builder_merge(builder, COUNTER("x", 1)), -EPROTOTYPE);
    assert_int_equal(statreg_builder_add(builder, COUNTER("\xff", 1)), -EILSEQ);
    assert_int_equal(statreg_builder_add(builder, &(struct statreg_stat){.key = "y", .name = "z"}),
                     -EINVAL);
    assert_int_equal(statreg_builder_find(builder, "y", &stat), -ENOENT);
    assert_ok(statreg_builder_find(builder, "x", &stat));
    assert_int_equal(stat.count, 1);
}

TEST(a_filtered_snapshot_can_be_copied_and_merged)
{
    assert_ok(statreg_add(registry, "db/reads", 1));
    assert_ok(statreg_add(registry, "db/writes", 2));
    assert_ok(statreg_add(registry, "web/hits", 3));
    assert_ok(statreg_publish(registry, other, 0));
    assert_ok(statreg_snapshot_filter(other, (const char *[]){"db/*", "!*/reads"}, 2));
    assert_ok(statreg_snapshot_copy(snapshot, other));
    assert_ok(statreg_snapshot_merge(snapshot, other));
    assert_int_equal(statreg_snapshot_count(snapshot), 1);
    assert_flat("db/writes", 4);
}

TEST(an_unknown_option_in_the_extension_is_refused)
{
    struct {
        struct statreg_options_extension known;
        uint64_t later;
    } extension = {{sizeof extension}, 0};
    const struct statreg_options options = {.extension = &extension.known};
    statreg_counter counter;
    assert_ok(statreg_counter_open(&counter, registry, "a", &options));
    extension.later = 1;
    assert_int_equal(statreg_counter_open(&counter, registry, "b", &options), -EINVAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_BOTH(merging_intervals_gives_the_whole),
        WITH_BOTH(a_copy_and_a_rebuild_outlive_their_source),
        WITH_BOTH(subtracting_gives_the_interval_and_marks_old_extremes),
        WITH_BOTH(a_total_that_fell_is_a_restart),
        WITH_BOTH(two_units_are_refused_and_nothing_changes),
        WITH_BOTH(details_are_merged_by_name),
        WITH_BOTH(a_builder_refuses_what_a_registry_would),
        WITH_BOTH(a_filtered_snapshot_can_be_copied_and_merged),
        WITH_BOTH(an_unknown_option_in_the_extension_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

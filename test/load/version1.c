/* version1.json is what the first release wrote. It never changes, and must always read as here. */
#include "text.h"

static struct statreg_stat stat_of_kind(const char *key, enum statreg_kind kind)
{
    struct statreg_stat stat = stat_of(key);
    assert_int_equal(stat.kind, kind);
    return stat;
}

static void assert_samples(struct statreg_stat stat, uint64_t count, int64_t sum, int64_t min,
                           int64_t max)
{
    assert_int_equal(stat.count, count);
    assert_int_equal(stat.sum.low, sum);
    assert_int_equal(stat.sum.high, 0);
    assert_int_equal(stat.min, min);
    assert_int_equal(stat.max, max);
}

TEST(info)
{
    load_sample("version1.json");
    const struct statreg_snapshot_info *stored = statreg_snapshot_get_info(snapshot);
    assert_int_equal(stored->time_ns, 1700000000123456789);
    assert_int_equal(stored->interval_ns, 12000);
    assert_true(stored->reset);
    assert_int_equal(stored->ranks, 3);
    assert_int_equal(statreg_snapshot_count(snapshot), 19);
}

TEST(counters_and_options)
{
    load_sample("version1.json");
    assert_int_equal(stat_of_kind("large", STATREG_COUNTER).value, 9007199254740993);
    assert_flat("statreg/dropped/negative", 1);

    struct statreg_stat hits = stat_of("web/hits{code=\"200\",path=\"/caf\u00e9\\n\"}");
    assert_int_equal(hits.value, 100);
    assert_string_equal(hits.name, "web/hits");
    assert_int_equal(hits.options->label_count, 2);
    assert_string_equal(hits.options->labels[1].name, "path");
    assert_string_equal(hits.options->labels[1].value, "/caf\u00e9\n");
    assert_string_equal(hits.options->help, "Requests \"served\"");
    assert_string_equal(hits.options->unit, "requests");
    assert_string_equal(hits.options->group, "web_stats");
    assert_string_equal(hits.options->field, "hits");
}

TEST(gauges)
{
    load_sample("version1.json");
    struct statreg_stat depth = stat_of_kind("depth", STATREG_GAUGE);
    assert_int_equal(depth.value, 2);
    assert_samples(depth, 3, 0, -4, 9);

    struct statreg_stat load = stat_of_kind("load", STATREG_REAL_GAUGE);
    assert_true(load.real == 0.1 && load.real_min == -INFINITY && load.real_max == 1e19);
    assert_int_equal(load.count, 3);
    assert_true(isnan(stat_of("loss").real));
    assert_true(stat_of("drift").real == 0 && signbit(stat_of("drift").real));
    assert_flat("metadata/scene{value=\"maze\"}", 1);
}

TEST(averages_and_deviations)
{
    load_sample("version1.json");
    struct statreg_stat debt = stat_of_kind("debt", STATREG_AVG);
    assert_true(debt.count == 4 && debt.sum.high == -2 && debt.sum.low == 0);

    struct statreg_stat run = stat_of_kind("run", STATREG_STDDEV);
    assert_samples(run, 3, 60, 10, 30);
    assert_true(statreg_stat_variance(&run) == 100);
    assert_flat("run/sumsqoffset", 500);
    assert_samples(stat_of("unused"), 0, 0, 0, 0);

    /* Sixteen samples of 2^62, and a 1. */
    struct statreg_stat wide = stat_of("wide");
    assert_true(wide.count == 17 && wide.sum.high == 4 && wide.sum.low == 1);
    assert_memory_equal(wide.squares, ((uint64_t[]){1, 0, 1}), sizeof wide.squares);
    assert_int_equal(wide.offset, INT64_C(1) << 62);
}

TEST(details_and_buckets)
{
    load_sample("version1.json");
    assert_string_equal(stat_of_kind("errors", STATREG_DETAILED).options->details[1], "denied");
    assert_flat("errors", 7);
    assert_flat("errors/vanished", -1);
    assert_flat("errors/denied", 3);
    assert_flat("errors/unseen", 0);

    struct statreg_stat latency = stat_of_kind("latency", STATREG_HISTOGRAM);
    assert_samples(latency, 3, 1010, 5, 1000);
    assert_true(statreg_stat_bin(&latency, 5) == 2 && statreg_stat_bin(&latency, 317) == 1);

    struct statreg_stat size = stat_of("size");
    assert_samples(size, 3, (INT64_C(1) << 60) + 530, 30, INT64_C(1) << 60);
    assert_int_equal(size.options->bound_count, 3);
    assert_int_equal(size.options->bounds[2], 9007199254740993);
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(statreg_stat_bin(&size, i), i != 1);
}

TEST(timers_and_regions)
{
    load_sample("version1.json");
    assert_samples(stat_of_kind("timer", STATREG_TIMER), 1, 12000, 12000, 12000);
    assert_samples(stat_of("timer/step"), 3, 7000, 1500, 4000);
    assert_samples(stat_of("timer/step/a%2Fb"), 0, 1000, 0, 0);
    assert_true(stat_of("timer/step").parallel && !stat_of("timer/step/a%2Fb").parallel);

    struct statreg_stat solve = stat_of_kind("solve", STATREG_REGION);
    assert_samples(solve, 2, 4000, 1000, 3000);
    assert_int_equal(solve.warmups, 1);
    assert_int_equal(solve.work, UINT64_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(info),
        WITH_FIXTURE(counters_and_options),
        WITH_FIXTURE(gauges),
        WITH_FIXTURE(averages_and_deviations),
        WITH_FIXTURE(details_and_buckets),
        WITH_FIXTURE(timers_and_regions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Reading a snapshot. */
#include "sample_stats.h"

TEST(stats_are_in_byte_order_and_can_be_found)
{
    static const char *const sorted[] = {"B", "a", "a-b", "a/b", "a0", "ab", "z", "é"};
    struct statreg_stat stat;
    for (size_t i = 0; i < COUNT_OF(sorted); i++) {
        size_t shuffled = (i * 3 + 5) % COUNT_OF(sorted);
        assert_ok(statreg_add(registry, sorted[shuffled], (int64_t)shuffled));
        if (i % 3 == 1)
            publish(0);
    }
    assert_int_equal(statreg_snapshot_count(snapshot), COUNT_OF(sorted));
    for (size_t i = 0; i < COUNT_OF(sorted); i++) {
        assert_ok(statreg_snapshot_at(snapshot, i, &stat));
        assert_string_equal(stat.key, sorted[i]);
        assert_int_equal(stat_of(sorted[i]).value, i);
    }
    assert_int_equal(statreg_snapshot_at(snapshot, COUNT_OF(sorted), &stat), -ENOENT);
    assert_int_equal(statreg_snapshot_find(snapshot, "a/", &stat), -ENOENT);
}

TEST(a_new_snapshot_is_empty)
{
    struct statreg_stat stat;
    assert_int_equal(statreg_snapshot_count(snapshot), 0);
    assert_int_equal(statreg_snapshot_at(snapshot, 0, &stat), -ENOENT);
    assert_absent("a");
    assert_absent("");
}

static int print_flat(void *stream, const char *flat_key, const int64_t *value)
{
    if (value)
        fprintf(stream, "%s=%lld ", flat_key, (long long)*value);
    else
        fprintf(stream, "%s=? ", flat_key);
    return 0;
}

static void assert_flat_view(const char *expected)
{
    char text[512] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    assert_ok(statreg_snapshot_each_flat(snapshot, print_flat, stream));
    assert_ok(fclose(stream));
    assert_string_equal(text, expected);
}

TEST(the_flat_view_outlives_the_registry)
{
    struct sample_stats stats;
    sample_stats_open(&stats, "g");
    sample_stats_record(&stats, 3);
    sample_stats_record(&stats, 5);
    publish(0);
    sample_stats_release(&stats);
    statreg_registry_free(registry);
    registry = NULL;

    assert_flat_view("g/batch/sum=8 g/batch/count=2 g/depth=5 "
                     "g/errors=8 g/errors/timeout=0 g/errors/refused=8 "
                     "g/run_ns/sum=8 g/run_ns/count=2 g/run_ns/sumoffset=2 g/run_ns/sumsqoffset=4 "
                     "g/runs=8 ");
    assert_absent("g/batch");
    assert_absent("g/batch/sumoffset");
    assert_absent("g/runs/sum");
    assert_string_equal(stat_of("g/run_ns").options->unit, "ns");
    assert_string_equal(stat_of("g/errors").options->details[1], "refused");
}

static int stop_at_once(void *visits, const char *flat_key, const int64_t *value)
{
    (void)flat_key;
    (void)value;
    ++*(int *)visits;
    return 42;
}

TEST(a_visitor_sees_overflow_and_can_stop)
{
    statreg_avg avg;
    int visits = 0;
    assert_ok(statreg_avg_open(&avg, registry, "x", NULL));
    statreg_avg_record(&avg, INT64_MAX);
    statreg_avg_record(&avg, 1);
    publish(0);
    assert_flat_view("x/sum=? x/count=2 ");
    assert_int_equal(statreg_snapshot_each_flat(snapshot, stop_at_once, &visits), 42);
    assert_int_equal(visits, 1);
}

TEST(a_reused_snapshot_holds_only_the_last_publish)
{
    statreg_registry *other = statreg_registry_new();
    assert_ok(statreg_add(registry, "mine", 1));
    assert_ok(statreg_add(other, "theirs", 2));
    publish(0);
    assert_ok(statreg_publish(other, snapshot, 0));
    statreg_registry_free(other);
    assert_flat_view("theirs=2 ");
    publish(0);
    assert_ok(statreg_add(registry, "mine", 1));
    assert_flat_view("mine=1 ");
}

TEST(the_time_is_the_wall_clock)
{
    int64_t before = (int64_t)system_ns(CLOCK_REALTIME);
    publish(0);
    assert_in_range(statreg_snapshot_get_info(snapshot)->time_ns, before,
                    system_ns(CLOCK_REALTIME));
}

TEST(the_interval_runs_from_the_last_reset)
{
    static const struct {
        unsigned flags;
        uint64_t interval_ns;
    } steps[] = {{0, 100}, {STATREG_RESET, 200}, {0, 100}, {0, 200}, {STATREG_RESET, 300}};
    use_fake_clock();
    statreg_registry_free(registry);
    registry = statreg_registry_new();
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        fake_now_ns += 100;
        publish(steps[i].flags);
        assert_int_equal(statreg_snapshot_get_info(snapshot)->interval_ns, steps[i].interval_ns);
        assert_int_equal(statreg_snapshot_get_info(snapshot)->reset, steps[i].flags != 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(stats_are_in_byte_order_and_can_be_found),
        WITH_FIXTURE(a_new_snapshot_is_empty),
        WITH_FIXTURE(the_flat_view_outlives_the_registry),
        WITH_FIXTURE(a_visitor_sees_overflow_and_can_stop),
        WITH_FIXTURE(a_reused_snapshot_holds_only_the_last_publish),
        WITH_FIXTURE(the_time_is_the_wall_clock),
        WITH_FIXTURE(the_interval_runs_from_the_last_reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

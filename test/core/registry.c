/* The behaviour of Caffe2's StatRegistry, which statreg keeps. */
#include "sample_stats.h"

STAT_GROUP(job_stats, STAT_EXPORTED(runs), STAT_EXPORTED(successes), STAT_EXPORTED(failures),
           STAT_PROBE(usdt_only));

TEST(groups_count_under_their_own_names)
{
    struct job_stats first, second;
    assert_ok(job_stats_init_in(&first, registry, "first", NULL, 0));
    assert_ok(job_stats_init_in(&second, registry, "second", NULL, 0));
    for (int round = 0; round < 10; round++) {
        STAT_EVENT(first, runs, 10);
        STAT_EVENT(first, successes);
        STAT_EVENT(first, usdt_only, 1, "text");
        STAT_EVENT(second, runs, 5);
        STAT_EVENT(second, successes);
    }
    publish(0);
    assert_flat("first/runs", 100);
    assert_flat("second/runs", 50);
    assert_flat("first/successes", 10);
    assert_flat("second/successes", 10);
    assert_flat("first/failures", 0);
    assert_flat("second/failures", 0);
    assert_absent("first/usdt_only");
    assert_int_equal(statreg_snapshot_count(snapshot), 6);
    job_stats_release(&first);
    job_stats_release(&second);
}

TEST(objects_of_one_name_share_their_stats)
{
    struct sample_stats one, other;
    sample_stats_open(&one, "g");
    sample_stats_open(&other, "g");
    STAT_EVENT(one, runs, 3);
    STAT_EVENT(other, runs, 4);
    assert_ok(statreg_add(registry, "g/runs", 5));
    sample_stats_release(&one);
    STAT_EVENT(other, runs, 6);
    publish(0);
    assert_flat("g/runs", 18);
    sample_stats_release(&other);
}

TEST(registries_are_separate)
{
    assert_ok(statreg_add(statreg_global(), "only/global", 1));
    assert_ok(statreg_add(registry, "only/local", 2));
    publish(0);
    assert_absent("only/global");
    statreg_registry_free(statreg_global());
    statreg_registry_free(NULL);
    assert_ok(statreg_publish(statreg_global(), snapshot, 0));
    assert_flat("only/global", 1);
    assert_absent("only/local");
}

/* Replaces the fixture's registry by an empty one that is given the snapshot twice. */
static void update_new_registry_twice(void)
{
    statreg_registry_free(registry);
    registry = statreg_registry_new();
    assert_ok(statreg_update(registry, snapshot));
    assert_ok(statreg_update(registry, snapshot));
}

TEST(update_adds_counters)
{
    assert_ok(statreg_add(registry, "a", 0));
    assert_ok(statreg_add(registry, "b", 2));
    publish(0);
    update_new_registry_twice();
    publish(STATREG_RESET);
    assert_flat("a", 0);
    assert_flat("b", 4);
    publish(0);
    assert_flat("a", 0);
    assert_flat("b", 0);
}

TEST(update_adds_samples_and_replaces_gauges)
{
    struct sample_stats stats;
    sample_stats_open(&stats, "g");
    sample_stats_record(&stats, 7);
    publish(0);
    sample_stats_release(&stats);
    update_new_registry_twice();
    publish(0);
    assert_flat("g/batch/sum", 14);
    assert_flat("g/run_ns/count", 2);
    assert_flat("g/errors/refused", 14);
    assert_flat("g/depth", 7);
    assert_string_equal(stat_of("g/runs").options->help, "Runs started");
}

TEST(a_failed_update_adds_nothing)
{
    statreg_registry *other = statreg_registry_new();
    statreg_avg clash;
    assert_ok(statreg_add(other, "a", 5));
    assert_ok(statreg_add(other, "z", 5));
    assert_ok(statreg_publish(other, snapshot, 0));
    statreg_registry_free(other);

    assert_ok(statreg_add(registry, "a", 1));
    assert_ok(statreg_avg_open(&clash, registry, "z", NULL));
    assert_int_equal(statreg_update(registry, snapshot), -EPROTOTYPE);
    publish(0);
    assert_flat("a", 1);
}

TEST(a_gauge_keeps_its_last_value_until_gauges_are_reset)
{
    statreg_gauge gauge;
    assert_ok(statreg_gauge_open(&gauge, registry, "level", NULL));
    statreg_gauge_set(&gauge, 95);
    statreg_gauge_set(&gauge, 80);
    publish(STATREG_RESET);
    assert_flat("level", 80);
    publish(STATREG_RESET | STATREG_RESET_GAUGES);
    assert_flat("level", 80);
    publish(0);
    assert_flat("level", 0);
    statreg_gauge_set(&gauge, 80);
    publish(0);
    assert_flat("level", 80);
}

TEST(an_unnamed_index_counts_in_the_total_alone)
{
    static const char *const more[] = {"timeout", "refused", "reset"};
    struct sample_stats stats;
    sample_stats_open(&stats, "g");
    STAT_EVENT(stats, errors, 1, 0);
    STAT_EVENT(stats, errors, 10, 1);
    STAT_EVENT(stats, errors, 100, 2);
    STAT_EVENT(stats, errors, 1000, -1);
    STAT_EVENT(stats, errors);
    assert_ok(statreg_set_details(&stats.errors, more, 3));
    STAT_EVENT(stats, errors, 10000, 2);
    publish(0);
    assert_flat("g/errors", 11112);
    assert_flat("g/errors/timeout", 1);
    assert_flat("g/errors/refused", 10);
    assert_flat("g/errors/reset", 10000);
    sample_stats_release(&stats);
}

TEST(a_slot_adds_exchanges_and_loads)
{
    statreg_slot *slot;
    assert_ok(statreg_slot_get(registry, "slot", &slot));
    assert_int_equal(statreg_slot_add(slot, 5), 5);
    assert_int_equal(statreg_slot_add(slot, 2), 7);
    assert_int_equal(statreg_slot_exchange(slot, 1), 7);
    assert_int_equal(statreg_slot_load(slot), 1);
    publish(STATREG_RESET);
    assert_flat("slot", 1);
    assert_int_equal(statreg_slot_load(slot), 1);
}

TEST(after_an_exchange_every_reader_counts_from_the_new_value)
{
    statreg_slot *slot;
    statreg_reader *other = statreg_reader_new(registry, NULL);
    assert_ok(statreg_slot_get(registry, "slot", &slot));
    static const int64_t values[] = {95, 80, 80, 0, -3};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        statreg_slot_add(slot, 1000);
        statreg_slot_exchange(slot, values[i]);
        assert_ok(statreg_add(registry, "slot", 1));
        publish(STATREG_RESET);
        assert_flat("slot", values[i] + 1);
        statreg_slot_add(slot, 2);
        publish(STATREG_RESET);
        assert_flat("slot", 2);
        assert_ok(statreg_reader_publish(other, snapshot, STATREG_RESET));
        assert_flat("slot", values[i] + 3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(groups_count_under_their_own_names),
        WITH_FIXTURE(objects_of_one_name_share_their_stats),
        WITH_FIXTURE(registries_are_separate),
        WITH_FIXTURE(update_adds_counters),
        WITH_FIXTURE(update_adds_samples_and_replaces_gauges),
        WITH_FIXTURE(a_failed_update_adds_nothing),
        WITH_FIXTURE(a_gauge_keeps_its_last_value_until_gauges_are_reset),
        WITH_FIXTURE(an_unnamed_index_counts_in_the_total_alone),
        WITH_FIXTURE(a_slot_adds_exchanges_and_loads),
        WITH_FIXTURE(after_an_exchange_every_reader_counts_from_the_new_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

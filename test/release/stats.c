/* Every kind of stat, on one thread. */
#include "cases.h"

static struct expected interval[FIELDS], total[FIELDS];

static void record_run(const struct summed_stats *stats, uint64_t from, uint64_t to)
{
    memset(interval, 0, sizeof interval);
    for (uint64_t turn = from; turn < to; turn++) {
        record_in_turn(stats, sample_at(0, turn), turn);
        expect_in_all(interval, sample_at(0, turn));
        expect_in_all(total, sample_at(0, turn));
    }
}

TEST(intervals_of_any_length_and_magnitude_are_exact)
{
    static const uint64_t lengths[] = {1, 0, 2, 3, 4097, 1, 64, 10000, 1, 700};
    struct summed_stats stats;
    statreg_reader *reader = statreg_reader_new(registry, NULL);
    open_group(&stats, "g");
    memset(total, 0, sizeof total);
    for (uint64_t turn = 0, i = 0; turn < 110000; turn += lengths[i++ % COUNT_OF(lengths)]) {
        record_run(&stats, turn, turn + lengths[i % COUNT_OF(lengths)]);
        publish(STATREG_RESET);
        assert_group("g", interval);
        assert_ok(statreg_reader_publish(reader, snapshot, 0));
        assert_group("g", total);
    }
    assert_int_equal(field_of("g", SPREAD).offset, sample_at(0, 0).value);
    other->release(&stats);
}

TEST(the_ends_of_int64_are_exact)
{
    static const int64_t ends[] = {INT64_MIN, INT64_MAX, -1};
    struct summed_stats stats;
    open_group(&stats, "g");
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        struct sample sample = {ends[i], ends[i] & INT64_MAX, DETAILS - 1 + i};
        memset(interval, 0, sizeof interval);
        for (uint64_t turn = 0; turn < 50; turn++) {
            record_in_turn(&stats, sample, turn);
            expect_in_all(interval, sample);
        }
        publish(STATREG_RESET);
        assert_group("g", interval);
    }
    other->release(&stats);
}

/* A side that kept the address of a lane's old array would write where no reader looks. */
TEST(each_side_follows_a_lane_that_the_other_grew)
{
    enum {
        GROUPS = 700
    };
    static struct summed_stats groups[GROUPS];
    char instance[16];
    for (int round = 0; round < 2; round++) {
        memset(total, 0, sizeof total);
        for (uint64_t i = 0; i < GROUPS; i++) {
            snprintf(instance, sizeof instance, "g%d-%d", round, (int)i);
            assert_ok(other->open(&groups[i], registry, instance));
            if (i == 0)
                name_details(&groups[0]);
            else
                other->record(&groups[i], sample_at(0, i), BY_EVENT);
            one->record(&groups[0], sample_at(0, i), BY_EVENT);
            expect_in_all(total, sample_at(0, i));
        }
        for (uint64_t i = 1; i < GROUPS; i++)
            one->record(&groups[i], sample_at(1, i), BY_HANDLE);

        publish(STATREG_RESET);
        for (uint64_t i = 0; i < GROUPS; i++) {
            struct sample first = sample_at(0, i), second = sample_at(1, i);
            first.detail = second.detail = DETAILS;
            memset(interval, 0, sizeof interval);
            expect_in_all(interval, first);
            expect_in_all(interval, second);
            snprintf(instance, sizeof instance, "g%d-%d", round, (int)i);
            assert_group(instance, i ? interval : total);
            one->release(&groups[i]);
        }
        /* The keys go, so that the next round gets their places. */
        publish(STATREG_RESET);
        publish(STATREG_RESET);
        assert_int_equal(statreg_snapshot_count(snapshot), 0);
    }
}

TEST(a_group_that_both_sides_open_is_one)
{
    struct summed_stats first, second;
    open_group(&first, "g");
    assert_ok(other->open(&second, registry, "g"));
    record_run(&first, 0, 100);
    assert_ok(statreg_restart(registry));
    memset(total, 0, sizeof total);
    record_run(&first, 100, 200);
    other->release(&first);
    record_run(&second, 200, 300);
    one->release(&second);
    publish(0);
    assert_group("g", total);
}

TEST(zeroed_and_released_groups_are_harmless)
{
    struct summed_stats stats, live;
    struct other_stats others;
    memset(&stats, 0, sizeof stats);
    memset(&others, 0, sizeof others);
    memset(total, 0, sizeof total);
    open_group(&live, "g");
    for (uint64_t turn = 0; turn < 30; turn++) {
        record_in_turn(&live, sample_at(0, turn), turn);
        expect_in_all(total, sample_at(0, turn));
        record_in_turn(&stats, sample_at(0, turn), turn);
        side_for(turn)->record_others(&others, 5, 0, (enum way)(turn % 2));
        if (turn == 15) {
            assert_ok(one->open(&stats, registry, "g"));
            other->release(&stats);
        }
    }
    publish(0);
    assert_group("g", total);
    assert_int_equal(statreg_snapshot_count(snapshot), FIELDS);
    one->release(&live);
}

TEST(gauges_and_options_hold)
{
    static const int64_t values[] = {10, 101, -7, 11, 100, 6};
    struct other_stats stats;
    assert_ok(one->open_others(&stats, registry, NULL));
    for (enum way way = BY_EVENT; way <= BY_HANDLE; way++) {
        for (size_t i = 0; i < COUNT_OF(values); i++)
            (i % 2 ? one : other)->record_others(&stats, values[i], i % 3, way);
        publish(STATREG_RESET | STATREG_RESET_GAUGES);
        assert_flat("other/level", 6);
        assert_flat("other/tide", 6);
        assert_flat("other/tide/min", -7);
        assert_flat("other/tide/max", 101);
        assert_flat("other/tide/count", 6);
        assert_true(stat_of("other/ratio").real == 1.5);
        assert_flat("other/causes", 221);
        assert_flat("other/causes/late", 21);
        assert_flat("other/causes/lost", 201);
        assert_flat("statreg/dropped/negative", 1);

        struct statreg_stat bounded = stat_of("other/bounded");
        assert_flat("other/bounded/sum", 228);
        assert_int_equal(statreg_stat_bin(&bounded, 0), 2);
        assert_int_equal(statreg_stat_bin(&bounded, 1), 2);
        assert_int_equal(statreg_stat_bin(&bounded, 2), 1);
        assert_string_equal(bounded.options->help, "Sizes");
        assert_string_equal(bounded.options->unit, "bytes");
        assert_string_equal(bounded.options->group, "other_stats");
        assert_string_equal(bounded.options->field, "bounded");

        publish(0);
        assert_flat("other/level", 0);
    }
    statreg_gauge_add(&stats.level, 4);
    publish(0);
    assert_flat("other/level", 10);
    other_stats_release(&stats);
}

TEST(details_may_be_named_late)
{
    struct other_stats stats;
    assert_ok(one->open_others(&stats, registry, NULL));
    one->record_others(&stats, 1, 1, BY_EVENT);
    other->record_others(&stats, 20, 2, BY_EVENT);
    assert_ok(statreg_set_details(&stats.causes, (const char *[]){"late", "lost", "full"}, 3));
    one->record_others(&stats, 300, 2, BY_EVENT);
    other->record_others(&stats, 4000, 2, BY_EVENT);
    one->record_others(&stats, 50000, 1, BY_EVENT);
    publish(0);
    assert_flat("other/causes", 54321);
    assert_flat("other/causes/lost", 50001);
    assert_flat("other/causes/full", 4300);
    other_stats_release(&stats);
}

TEST(names_slots_and_families_reach_the_same_stats)
{
    struct summed_stats stats;
    statreg_slot *slot;
    open_group(&stats, "g");
    assert_ok(statreg_slot_get(registry, "g/total", &slot));
    one->record(&stats, (struct sample){.value = 1}, BY_EVENT);
    assert_ok(statreg_add(registry, "g/total", 20));
    other->record(&stats, (struct sample){.value = 300}, BY_EVENT);
    statreg_slot_add(slot, 4000);

    struct other_stats labelled;
    statreg_family *family = statreg_family_new(registry, STATREG_DETAILED, "other/causes",
                                                (const char *[]){"disk"}, 1, NULL);
    assert_ok(other->open_others(&labelled, registry, &(struct statreg_label){"disk", "a"}));
    struct other_stats member = {.causes = *statreg_detailed_in(family, (const char *[]){"a"})};
    one->record_others(&labelled, 1, 1, BY_EVENT);
    other->record_others(&member, 20, 1, BY_HANDLE);
    one->record_others(&member, 300, 1, BY_HANDLE);

    publish(0);
    assert_flat("g/total", 4321);
    struct statreg_stat causes = stat_of("other/causes{disk=\"a\"}");
    assert_int_equal(statreg_stat_bin(&causes, 1), 321);
    statreg_family_free(family);
    other_stats_release(&labelled);
    one->release(&stats);
}

int run_stat_cases(void)
{
    const struct CMUnitTest stats[] = {
        WITH_FIXTURE(intervals_of_any_length_and_magnitude_are_exact),
        WITH_FIXTURE(the_ends_of_int64_are_exact),
        WITH_FIXTURE(each_side_follows_a_lane_that_the_other_grew),
        WITH_FIXTURE(a_group_that_both_sides_open_is_one),
        WITH_FIXTURE(zeroed_and_released_groups_are_harmless),
        WITH_FIXTURE(gauges_and_options_hold),
        WITH_FIXTURE(details_may_be_named_late),
        WITH_FIXTURE(names_slots_and_families_reach_the_same_stats),
    };
    return cmocka_run_group_tests(stats, NULL, NULL);
}

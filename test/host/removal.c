/* A key lives until its last owner has left and every reader has its last counts. */
#include "require.h"
#include "sample_stats.h"

#define publish_as(reader, flags) assert_ok(statreg_reader_publish((reader), snapshot, (flags)))

static void assert_sums(const char *instance, int64_t expected)
{
    static const char *const fields[] = {"runs", "batch/sum", "run_ns/sum", "errors/refused"};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        char key[64];
        snprintf(key, sizeof key, "%s/%s", instance, fields[i]);
        assert_flat(key, expected);
    }
}

static void record_and_release(const char *instance, int64_t value)
{
    struct sample_stats stats;
    require(sample_stats_init_in(&stats, registry, instance, NULL, 0) == 0);
    sample_stats_record(&stats, value);
    sample_stats_release(&stats);
}

TEST(a_key_waits_for_its_last_owner_and_every_reader)
{
    statreg_reader *slow = statreg_reader_new(registry, NULL);
    statreg_reader *scraper =
        statreg_reader_new(registry, &(struct statreg_reader_options){.cumulative = true});
    struct sample_stats first, second;
    sample_stats_open(&first, "g");
    sample_stats_open(&second, "g");
    sample_stats_record(&first, 1);
    sample_stats_release(&first);
    sample_stats_record(&first, 100);
    for (int64_t expected = 1; expected >= 0; expected--) {
        publish(STATREG_RESET);
        assert_sums("g", expected);
    }

    sample_stats_record(&second, 2);
    sample_stats_release(&second);
    publish(0);
    publish(STATREG_RESET);
    assert_sums("g", 2);
    publish(0);
    assert_absent("g/runs");
    publish_as(scraper, 0);
    assert_sums("g", 3);
    publish_as(scraper, 0);
    assert_absent("g/runs");
    publish_as(slow, STATREG_RESET);
    assert_sums("g", 3);
    /* Only a key that is gone can come back as another kind. */
    assert_ok(statreg_add(registry, "g/batch", 1));
}

TEST(a_key_that_is_opened_again_before_it_goes_keeps_its_counts)
{
    statreg_reader *slow = statreg_reader_new(registry, NULL);
    record_and_release("g", 1);
    publish(STATREG_RESET);
    publish(0);
    record_and_release("g", 2);
    publish(STATREG_RESET);
    assert_sums("g", 2);
    publish_as(slow, 0);
    assert_sums("g", 3);
    assert_int_equal(statreg_add(registry, "g/batch", 1), -EPROTOTYPE);
    statreg_reader_free(slow);
    assert_ok(statreg_add(registry, "g/batch", 1));
}

TEST(a_new_key_finds_a_reused_cell_empty)
{
    statreg_counter counter;
    statreg_histogram histogram;
    statreg_detailed detailed;
    assert_ok(statreg_counter_open(&counter, registry, "old counter", NULL));
    assert_ok(statreg_histogram_open(&histogram, registry, "old histogram", NULL));
    uintptr_t word = counter.handle.position_, cell = histogram.handle.position_;
    statreg_counter_add(&counter, 100);
    statreg_histogram_record(&histogram, 100);
    statreg_release(&counter.handle);
    statreg_release(&histogram.handle);
    publish(STATREG_RESET);

    assert_ok(statreg_counter_open(&counter, registry, "counter", NULL));
    assert_ok(statreg_detailed_open(&detailed, registry, "detailed", NULL));
    assert_ok(statreg_set_details(&detailed, causes, 2));
    assert_int_equal(counter.handle.position_, word);
    assert_flat("old histogram/sum", 100);
    statreg_counter_add(&counter, 1);
    statreg_detailed_add(&detailed, 1, 1);
    statreg_release(&detailed.handle);
    publish(STATREG_RESET);
    assert_flat("counter", 1);
    assert_flat("detailed", 1);
    assert_int_equal(stat_of("detailed").bin_count, 1);

    /* Bounds of its own take this key off the inlined path that the cell last served. */
    assert_ok(statreg_histogram_open(
        &histogram, registry, "bounded",
        &(struct statreg_options){.bounds = (const int64_t[]){10}, .bound_count = 1}));
    assert_int_equal(histogram.handle.position_, cell);
    statreg_histogram_record(&histogram, 20);
    statreg_histogram_record(&histogram, 30);
    publish(0);
    struct statreg_stat stat = stat_of("bounded");
    assert_int_equal(stat.min, 20);
    assert_int_equal(statreg_stat_bin(&stat, 1), 2);
}

TEST(keys_taken_from_a_reader_that_has_never_read_are_counted)
{
    statreg_reader *idle = statreg_reader_new(registry, NULL);
    assert_ok(statreg_set_released_limit(registry, 20));
    for (int i = 0; i < 100; i++) {
        char instance[16];
        snprintf(instance, sizeof instance, "g%d", i);
        record_and_release(instance, 1);
        publish(STATREG_RESET);
        assert_sums(instance, 1);
    }
    publish_as(idle, 0);
    int64_t shown = (int64_t)statreg_snapshot_count(snapshot) - 1;
    assert_in_range(shown, 15, 20);
    assert_flat("statreg/dropped/unread_keys", 500 - shown);
}

enum {
    WRITERS = 4,
    ROUNDS = 16000 / SLOWDOWN,
    INSTANCES = 16
};

struct audit {
    statreg_reader *reader;
    int64_t totals[INSTANCES];
};

/* Instance "a" only ever gets 1, "b" 2, and so on. */
static void share_instances(void *context, size_t thread)
{
    (void)context;
    for (size_t round = 0; round < ROUNDS; round++) {
        size_t instance = (round + thread) % INSTANCES;
        record_and_release((char[]){(char)('a' + instance), '\0'}, (int64_t)instance + 1);
    }
}

static void take_counts(void *context)
{
    for (struct audit *audit = context; audit->reader; audit++) {
        struct statreg_stat stat;
        publish_as(audit->reader, STATREG_RESET);
        for (size_t i = 0; statreg_snapshot_at(snapshot, i, &stat) == 0; i++) {
            int instance = stat.key[0] - 'a';
            assert_in_range(instance, 0, INSTANCES - 1);
            if (stat.kind == STATREG_AVG || stat.kind == STATREG_STDDEV)
                assert_int_equal(stat.sum.low, stat.count * (uint64_t)(instance + 1));
            if (stat.kind != STATREG_GAUGE)
                audit->totals[instance] += stat.value + (int64_t)stat.sum.low;
        }
    }
    publish(STATREG_RESET);
}

TEST(no_count_is_lost_or_misplaced_while_keys_come_and_go)
{
    struct audit audits[3] = {{.reader = statreg_reader_new(registry, NULL)},
                              {.reader = statreg_reader_new(registry, NULL)}};
    run_threads(WRITERS, share_instances, take_counts, audits);
    take_counts(audits);
    for (int instance = 0; instance < INSTANCES; instance++) {
        int64_t expected = 4 * WRITERS * (ROUNDS / INSTANCES) * (instance + 1);
        assert_int_equal(audits[0].totals[instance], expected);
        assert_int_equal(audits[1].totals[instance], expected);
    }
    publish(0);
    assert_int_equal(statreg_snapshot_count(snapshot), 0);
}

TEST(a_stale_copy_of_a_handle_is_released_in_vain)
{
    statreg_avg avg, copy, again;
    assert_ok(statreg_avg_open(&avg, registry, "a", NULL));
    statreg_avg_record(&avg, 3);
    copy = avg;
    statreg_release(&avg.handle);
    statreg_release(&copy.handle);

    assert_ok(statreg_avg_open(&again, registry, "a", NULL));
    publish(STATREG_RESET);
    assert_flat("a/sum", 3);
    publish(STATREG_RESET);
    assert_flat("a/sum", 0);
    statreg_release(&again.handle);
    publish(STATREG_RESET);
    publish(0);
    assert_int_equal(statreg_snapshot_count(snapshot), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(a_key_waits_for_its_last_owner_and_every_reader),
        WITH_FIXTURE(a_key_that_is_opened_again_before_it_goes_keeps_its_counts),
        WITH_FIXTURE(a_stale_copy_of_a_handle_is_released_in_vain),
        WITH_FIXTURE(a_new_key_finds_a_reused_cell_empty),
        WITH_FIXTURE(keys_taken_from_a_reader_that_has_never_read_are_counted),
        WITH_FIXTURE(no_count_is_lost_or_misplaced_while_keys_come_and_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Nothing is lost or torn while threads record and readers publish. */
#include "sample_stats.h"

enum {
    SAMPLE = 7,
    WRITERS = 3,
    PUBLISHES = 2500,
    BURST = 2000
};

struct race {
    struct sample_stats stats;
    statreg_histogram histogram;
    statreg_reader *cumulative;
    statreg_registry *intervals;
    int64_t last_count;
    size_t publishes;
    int64_t recorded;
};

/* Goes on until enough publishes have overlapped it, however the threads are scheduled. */
static void record_sevens(void *context, size_t thread)
{
    struct race *race = context;
    (void)thread;
    do {
        for (int i = 0; i < BURST; i++) {
            sample_stats_record(&race->stats, SAMPLE);
            statreg_histogram_record(&race->histogram, SAMPLE);
        }
        __atomic_fetch_add(&race->recorded, BURST, __ATOMIC_RELAXED);
    } while (__atomic_load_n(&race->publishes, __ATOMIC_RELAXED) < PUBLISHES);
}

static void assert_untorn(void)
{
    struct statreg_stat stat = stat_of("g/run_ns");
    assert_flat("g/batch/sum", SAMPLE * flat_value("g/batch/count"));
    assert_flat("g/run_ns/sum", SAMPLE * stat.count);
    assert_int_equal(stat.squares[0], SAMPLE * SAMPLE * stat.count);
    assert_int_equal(stat.min, stat.count ? SAMPLE : 0);
    assert_int_equal(stat.max, stat.min);
    assert_flat("g/errors", flat_value("g/errors/refused"));

    stat = stat_of("latency");
    assert_flat("latency/sum", SAMPLE * stat.count);
    assert_int_equal(statreg_stat_bin(&stat, SAMPLE), stat.count);
}

static void publish_for_both_readers(void *context)
{
    struct race *race = context;
    publish(STATREG_RESET);
    assert_untorn();
    assert_ok(statreg_update(race->intervals, snapshot));

    assert_ok(statreg_reader_publish(race->cumulative, snapshot, 0));
    assert_untorn();
    assert_true(flat_value("g/run_ns/count") >= race->last_count);
    race->last_count = flat_value("g/run_ns/count");
    __atomic_fetch_add(&race->publishes, 1, __ATOMIC_RELAXED);
}

static void assert_totals(int64_t count)
{
    assert_untorn();
    assert_flat("g/runs", SAMPLE * count);
    assert_flat("g/batch/count", count);
    assert_flat("g/run_ns/count", count);
    assert_flat("g/errors", SAMPLE * count);
    assert_flat("latency/count", count);
}

TEST(intervals_are_whole_and_add_up_to_what_was_recorded)
{
    static struct race race;
    race.cumulative = statreg_reader_new(registry, NULL);
    race.intervals = statreg_registry_new();
    sample_stats_open(&race.stats, "g");
    assert_ok(statreg_histogram_open(&race.histogram, registry, "latency", NULL));
    run_threads(WRITERS, record_sevens, publish_for_both_readers, &race);

    publish_for_both_readers(&race);
    assert_totals(race.recorded);
    assert_ok(statreg_publish(race.intervals, snapshot, 0));
    assert_totals(race.recorded);
    sample_stats_release(&race.stats);
    statreg_release(&race.histogram.handle);
    statreg_registry_free(race.intervals);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(intervals_are_whole_and_add_up_to_what_was_recorded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

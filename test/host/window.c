/* Windows, on a clock that the tests move. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "heap.h"
#include "support.h"

#define SECOND UINT64_C(1000000000)

static statreg_window *window;

static void open_window(statreg_registry *source, uint64_t length_ms)
{
    window = statreg_window_new(source, &(struct statreg_window_options){.length_ms = length_ms});
    assert_non_null(window);
}

static int setup(void **state)
{
    use_fake_clock();
    return fixture_setup(state);
}

static int teardown(void **state)
{
    statreg_window_free(window);
    window = NULL;
    return fixture_teardown(state);
}

static void tick_after(uint64_t ns)
{
    fake_now_ns += ns;
    assert_ok(statreg_window_tick(window));
}

/* Gives the time covered. */
static uint64_t read_last(uint64_t ms)
{
    assert_ok(statreg_window_read(window, ms, snapshot));
    return statreg_snapshot_get_info(snapshot)->interval_ns;
}

struct source {
    statreg_counter counter;
    statreg_histogram histogram;
    statreg_stddev stddev;
    statreg_gauge gauge;
    statreg_real_counter joules;
    statreg_real_histogram score;
};

static struct source open_source(statreg_registry *in)
{
    struct source source;
    assert_ok(statreg_counter_open(&source.counter, in, "counter", NULL));
    assert_ok(statreg_histogram_open(&source.histogram, in, "histogram", NULL));
    assert_ok(statreg_stddev_open(&source.stddev, in, "stddev", NULL));
    assert_ok(
        statreg_gauge_open(&source.gauge, in, "gauge", &(struct statreg_options){.range = true}));
    assert_ok(statreg_real_counter_open(&source.joules, in, "joules", NULL));
    assert_ok(statreg_real_histogram_open(&source.score, in, "score", NULL));
    return source;
}

static void record(struct source *source, int64_t value)
{
    statreg_counter_add(&source->counter, value);
    statreg_histogram_record(&source->histogram, value);
    statreg_stddev_record(&source->stddev, value);
    statreg_gauge_set(&source->gauge, value);
    statreg_real_counter_add(&source->joules, (double)value / 1000);
    statreg_real_histogram_record(&source->score, (double)value / 1000);
}

TEST(a_window_equals_a_reader_that_reset_when_it_began)
{
    struct source source = open_source(registry);
    statreg_snapshot *expected = statreg_snapshot_new();
    uint64_t random = 1;

    open_window(registry, 0);
    for (int second = 0; second < 100; second++) {
        if (second == 40)
            publish(STATREG_RESET);
        for (uint64_t left = next_random(&random) % 4 * 20; left > 0; left--)
            record(&source, (int64_t)next_random(&random) >> (20 + second % 40));
        tick_after(SECOND);
    }
    assert_ok(statreg_publish(registry, expected, 0));
    assert_int_equal(read_last(0), 60 * SECOND);
    statreg_snapshot_set_info(expected, statreg_snapshot_get_info(snapshot));
    char *ours = snapshot_text(snapshot, STATREG_JSON);
    char *theirs = snapshot_text(expected, STATREG_JSON);
    assert_string_equal(ours, theirs);
    free(ours);
    free(theirs);
    statreg_snapshot_free(expected);
}

TEST(a_read_takes_the_intervals_that_come_nearest)
{
    open_window(registry, 10000);
    assert_int_equal(read_last(0), 0);
    assert_int_equal(statreg_snapshot_count(snapshot), 0);
    for (int i = 0; i < 4; i++) {
        statreg_add(registry, "jobs", 1 << i);
        tick_after(2 * SECOND);
    }
    assert_int_equal(read_last(1), 2 * SECOND);
    assert_flat("jobs", 8);
    assert_int_equal(read_last(4900), 4 * SECOND);
    assert_flat("jobs", 12);
    assert_int_equal(read_last(5100), 6 * SECOND);
    assert_int_equal(read_last(10000), 8 * SECOND);
    assert_flat("jobs", 15);
    assert_int_equal(statreg_window_read(window, 10001, snapshot), -ERANGE);
    assert_ok(statreg_window_set_length(window, 20000));
    assert_int_equal(read_last(10001), 8 * SECOND);
}

TEST(old_intervals_are_joined_and_stay_exact)
{
    struct source source = open_source(registry);
    open_window(registry, 3600000);
    for (int second = 1; second <= 5000; second++) {
        record(&source, second);
        tick_after(SECOND);
    }
    for (uint64_t asked = 1; asked <= 3600; asked += 59) {
        uint64_t covered = read_last(asked * 1000) / SECOND;
        assert_in_range(covered, asked - asked / 59, asked + asked / 59);
        assert_flat("histogram/count", covered);
        assert_int_equal(stat_of("histogram").min, 5001 - covered);
        assert_flat("gauge/min", 5001 - covered);
        assert_flat("gauge", 5000);
    }
}

TEST(idle_keys_show_and_released_ones_age_out)
{
    struct source source = open_source(registry);
    open_window(registry, 3000);
    record(&source, 7);
    statreg_release(&source.counter.handle);
    for (int i = 0; i < 3; i++) {
        tick_after(SECOND);
        read_last(0);
        assert_flat("counter", 7);
    }
    tick_after(SECOND);
    read_last(0);
    assert_absent("counter");
    assert_flat("histogram/count", 0);
    assert_flat("gauge", 7);
    assert_flat("gauge/count", 0);
}

TEST(successive_intervals_make_no_timer_parallel)
{
    open_window(NULL, 0);
    assert_ok(statreg_update_stat(registry, &(struct statreg_stat){.name = "timer/load",
                                                                   .kind = STATREG_TIMER,
                                                                   .count = 1,
                                                                   .sum = {5, 0},
                                                                   .min = 5,
                                                                   .max = 5}));
    fake_now_ns += SECOND;
    publish(STATREG_RESET);
    assert_ok(statreg_window_add(window, snapshot));
    assert_ok(statreg_window_add(window, snapshot));
    assert_int_equal(read_last(0), 2 * SECOND);
    assert_flat("timer/load/sum", 10);
    assert_false(stat_of("timer/load").parallel);
}

static void add_totals(uint64_t seconds, int64_t jobs, enum statreg_kind kind, int64_t other)
{
    statreg_builder *builder = statreg_builder_new();
    assert_ok(statreg_builder_add(builder, &(struct statreg_stat){.name = "jobs", .value = jobs}));
    assert_ok(statreg_builder_add(
        builder, &(struct statreg_stat){.name = "other", .kind = kind, .value = other}));
    assert_ok(statreg_builder_finish(builder, snapshot));
    statreg_builder_free(builder);
    statreg_snapshot_set_info(snapshot,
                              &(struct statreg_snapshot_info){.interval_ns = seconds * SECOND});
    assert_ok(statreg_window_add(window, snapshot));
}

TEST(totals_become_intervals_through_restarts_and_new_definitions)
{
    open_window(NULL, 0);
    add_totals(0, 1000, STATREG_COUNTER, 1);
    add_totals(2, 1010, STATREG_COUNTER, 3);
    assert_int_equal(read_last(0), 2 * SECOND);
    assert_flat("jobs", 10);
    assert_flat("other", 2);

    add_totals(3, 1015, STATREG_GAUGE, 50);
    add_totals(4, 4, STATREG_GAUGE, 40);
    assert_int_equal(read_last(0), 4 * SECOND);
    assert_flat("jobs", 19);
    assert_flat("other", 40);
}

TEST(a_reporter_ticks_or_feeds_it)
{
    for (int fed = 0; fed < 2; fed++) {
        statreg_reporter *reporter;
        statreg_window_free(window);
        open_window(fed ? NULL : registry, 0);
        struct statreg_sink sink = statreg_window_sink(window);
        assert_ok(statreg_reporter_start(
            &reporter, registry,
            &(struct statreg_reporter_options){.sinks = &sink, .sink_count = 1}));
        statreg_add(registry, "jobs", 3);
        assert_ok(statreg_reporter_stop(reporter));
        read_last(0);
        assert_flat("jobs", 3 + 3 * fed);
    }
}

static int64_t tick_again(void *unused)
{
    (void)unused;
    return statreg_window_tick(window);
}

TEST(wrong_calls_are_refused)
{
    const char *pattern = "shown";
    struct statreg_window_options options = {.patterns = &pattern, .pattern_count = 1};
    assert_null(statreg_window_new(NULL, &options));
    assert_null(statreg_window_new(registry, &(struct statreg_window_options){.reserved = {1}}));
    assert_int_equal(statreg_window_tick(NULL), -EFAULT);
    open_window(NULL, 0);
    assert_int_equal(statreg_window_tick(window), -EINVAL);
    assert_int_equal(statreg_window_read(window, 0, NULL), -EFAULT);
    statreg_window_free(window);

    window = statreg_window_new(registry, &options);
    assert_int_equal(statreg_window_add(window, snapshot), -EINVAL);
    assert_non_null(statreg_watch_new(registry, "shown", NULL, tick_again, NULL));
    statreg_add(registry, "hidden", 1);
    tick_after(SECOND);
    read_last(0);
    assert_flat("shown", -EDEADLK);
    assert_absent("hidden");
}

static size_t bytes_in_use(void)
{
    heap_take_peak();
    return heap_take_peak();
}

static void record_latencies(const statreg_histogram *histogram, uint64_t *random)
{
    for (int i = 0; i < 100; i++)
        statreg_histogram_record(histogram, 10000 + (int64_t)(next_random(random) % 1000000));
}

/* The idle ones are empty, which makes the snapshot as small as it can be. */
TEST(sixty_intervals_take_less_than_three_snapshots)
{
    enum {
        HISTOGRAMS = 10000,
        BUSY = 100
    };
    static statreg_histogram all[HISTOGRAMS];
    uint64_t random = 1;
    for (int i = 0; i < HISTOGRAMS; i++) {
        char key[32];
        snprintf(key, sizeof key, "latency/%d", i);
        assert_ok(statreg_histogram_open(&all[i], registry, key, NULL));
    }
    open_window(registry, 0);
    for (int second = 0; second < 70; second++) {
        for (int i = 0; i < BUSY; i++)
            record_latencies(&all[i], &random);
        tick_after(SECOND);
    }
    read_last(0);
    assert_flat("latency/99/count", 6000);
    statreg_snapshot_free(snapshot);
    snapshot = statreg_snapshot_new();
    publish(0);

    size_t with_both = bytes_in_use();
    statreg_snapshot_free(snapshot);
    snapshot = NULL;
    size_t with_window = bytes_in_use();
    statreg_window_free(window);
    window = NULL;
    assert_in_range(with_window - bytes_in_use(), 1, 3 * (with_both - with_window));
}

enum {
    THREADS = 3,
    TICKS = 20000 / SLOWDOWN
};

static void count_and_tick(void *failures, size_t thread)
{
    (void)thread;
    for (int i = 0; i < TICKS; i++)
        if (statreg_add(registry, "jobs", 1) || statreg_window_tick(window))
            __atomic_fetch_add((int *)failures, 1, __ATOMIC_RELAXED);
}

static void read_here_and_in_a_child(void *unused)
{
    static int64_t before;
    int64_t jobs = 0;
    (void)unused;
    for (int i = 0; i < 1000; i++, before = jobs) {
        read_last(0);
        statreg_snapshot_get(snapshot, "jobs", &jobs);
        assert_true(jobs >= before);
    }
#if !SANITIZED /* a sanitizer holds its own locks across a fork */
    int status;
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(statreg_window_tick(window) || statreg_window_read(window, 0, snapshot));
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
#endif
}

TEST(threads_tick_while_another_reads_and_forks)
{
    int failures = 0;
    open_window(registry, 3600000);
    run_threads(THREADS, count_and_tick, read_here_and_in_a_child, &failures);
    assert_int_equal(failures, 0);
    read_last(0);
    assert_flat("jobs", THREADS * TICKS);
}

#define WITH_CLOCK(name) cmocka_unit_test_setup_teardown(name, setup, teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_CLOCK(a_window_equals_a_reader_that_reset_when_it_began),
        WITH_CLOCK(a_read_takes_the_intervals_that_come_nearest),
        WITH_CLOCK(old_intervals_are_joined_and_stay_exact),
        WITH_CLOCK(idle_keys_show_and_released_ones_age_out),
        WITH_CLOCK(successive_intervals_make_no_timer_parallel),
        WITH_CLOCK(totals_become_intervals_through_restarts_and_new_definitions),
        WITH_CLOCK(a_reporter_ticks_or_feeds_it),
        WITH_CLOCK(wrong_calls_are_refused),
        WITH_CLOCK(sixty_intervals_take_less_than_three_snapshots),
        WITH_CLOCK(threads_tick_while_another_reads_and_forks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

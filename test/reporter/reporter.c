/* The reporter's thread, seen through callbacks, and its options. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

#include "common.h"

struct tally {
    int64_t hits, calls;
    int error;
    bool flaky;
};

static int add_up(void *context, const statreg_snapshot *interval)
{
    struct tally *tally = context;
    if (++tally->calls % 3 == 0 && tally->flaky)
        return -EAGAIN;
    int64_t value;
    if (!tally->error && statreg_snapshot_get(interval, "hits", &value) == 0)
        tally->hits += value;
    return tally->error;
}

#define CALL(function, argument)                                                     \
    {                                                                                \
        .type = STATREG_SINK_CALLBACK, .callback = (function), .context = (argument) \
    }

TEST(a_failing_sink_catches_up_and_disturbs_no_other)
{
    static struct tally good, bad = {.error = -ENOSPC};
    start(NEVER_MS, CALL(add_up, &bad), CALL(add_up, &good));
    for (int i = 0; i < 5; i++) {
        assert_ok(statreg_add(registry, "hits", 10));
        assert_int_equal(flush(), -ENOSPC);
    }
    assert_string_equal(statreg_last_error(), "the reporter's callback failed");
    assert_int_equal(good.hits, 50);
    bad.error = 0;
    assert_ok(statreg_add(registry, "hits", 1));
    assert_ok(stop());
    assert_int_equal(good.hits, 51);
    assert_int_equal(bad.hits, 51);
    assert_int_equal(bad.calls, 5 + 2); /* what waited came as two snapshots, not six */
    publish(0);
    assert_flat("hits", 51);
    assert_flat("statreg/reporter/failures{sink=\"callback\"}", 5);
}

static void add_and_flush(void *counter, size_t thread)
{
    (void)thread;
    for (int i = 1; i <= 100000; i++) {
        statreg_counter_add(counter, 1);
        if (i % 2000 == 0)
            flush();
    }
}

TEST(totals_are_exact_under_writers_and_flushes)
{
    static struct tally good, flaky = {.flaky = true};
    statreg_counter hits;
    assert_ok(statreg_counter_open(&hits, registry, "hits", NULL));
    start(1, CALL(add_up, &flaky), CALL(add_up, &good));
    run_threads(3, add_and_flush, NULL, &hits);
    statreg_release(&hits.handle);
    while (flush() != 0)
        continue;
    stop();
    assert_int_equal(good.hits, 300000);
    assert_int_equal(flaky.hits, 300000);
}

static int use_the_library(void *called, const statreg_snapshot *interval)
{
    sigset_t blocked;
    require(pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0);
    require(sigismember(&blocked, SIGINT) && sigismember(&blocked, SIGPIPE));
    require(statreg_snapshot_get_info(interval)->reset);
    require(statreg_add(registry, "calls", 1) == 0);
    require(statreg_publish(registry, snapshot, 0) == 0);
    require(statreg_reporter_flush(reporter) == -EDEADLK);
    require(statreg_reporter_stop(reporter) == -EDEADLK);
    return sem_post(called);
}

TEST(it_reports_unasked_and_a_callback_may_use_the_library)
{
    static sem_t called;
    assert_ok(sem_init(&called, 0, 0));
    start(1, CALL(use_the_library, &called));
    sigset_t blocked;
    assert_ok(pthread_sigmask(SIG_BLOCK, NULL, &blocked));
    assert_false(sigismember(&blocked, SIGINT));
    for (int i = 0; i < 3; i++)
        assert_ok(sem_wait(&called));
    assert_ok(stop());
    assert_true(flat_value("calls") >= 4);
}

TEST(bad_options_are_refused)
{
    assert_int_equal(statreg_reporter_start(&reporter, registry, NULL), -EINVAL);
    assert_int_equal(statreg_reporter_start(&reporter, NULL, NULL), -EFAULT);
    assert_int_equal(try_start(0, {0}), -EINVAL);
    struct statreg_sink sink = {.type = STATREG_SINK_DIRECTORY, .target = "."}, newer = sink;
    struct statreg_reporter_options options = {.sinks = &sink, .sink_count = 1, .reserved[3] = 1};
    newer.reserved[2] = 1;
    assert_int_equal(statreg_reporter_start(&reporter, registry, &options), -EINVAL);
    assert_int_equal(try_start(0, sink, newer), -EINVAL);
    assert_int_equal(try_start(0, {.type = 99}), -EINVAL);
    assert_int_equal(try_start(0, CALL(NULL, NULL)), -EFAULT);
    assert_int_equal(try_start(0, {.type = STATREG_SINK_STATSD}), -EINVAL);
    assert_int_equal(try_start(0, {.type = STATREG_SINK_FILE, .target = "x", .format = 99}),
                     -EINVAL);
    assert_ok(symlink("x", "link"));
    assert_int_equal(try_start(0, {.type = STATREG_SINK_FILE, .target = "link"}), -EINVAL);
    for (enum statreg_sink_type type = STATREG_SINK_FILE; type <= STATREG_SINK_JSON_LINES; type++)
        assert_int_equal(try_start(0, {.type = STATREG_SINK_DIRECTORY, .target = "."},
                                   {.type = type, .target = "missing/x"}),
                         -ENOENT);
    const char *addresses[] = {"127.0.0.1",       ":1",           "127.0.0.1:", "127.0.0.1:0",
                               "127.0.0.1:65536", "127.0.0.1:-1", "::1:1"};
    for (size_t i = 0; i < COUNT_OF(addresses); i++)
        assert_int_equal(try_start(0, {.type = STATREG_SINK_STATSD, .target = addresses[i]}),
                         -EINVAL);
    assert_null(reporter);
    assert_int_equal(count_files("*.*"), 0);
}

TEST(the_environment_configures_it)
{
    assert_ok(clearenv());
    assert_ok(setenv("STATREG_STATSD", "", 1));
    assert_ok(statreg_reporter_start_from_env(&reporter, registry));
    assert_null(reporter);
    assert_ok(flush());

    assert_ok(setenv("STATREG_JSON_FILE", "now.json", 1));
    assert_ok(setenv("STATREG_PROMETHEUS_FILE", "now.prom", 1));
    assert_ok(setenv("STATREG_JSON_LINES", "log.jsonl", 1));
    assert_ok(setenv("STATREG_DIRECTORY", ".", 1));
    assert_ok(setenv("STATREG_KEYS", " *s  !misses", 1));
    const char *intervals[] = {"0", "-1", "1.5", "10s", " 1", "99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(intervals); i++) {
        assert_ok(setenv("STATREG_INTERVAL_MS", intervals[i], 1));
        assert_int_equal(statreg_reporter_start_from_env(&reporter, registry), -EINVAL);
        assert_non_null(strstr(statreg_last_error(), "STATREG_INTERVAL_MS"));
    }
    assert_ok(setenv("STATREG_INTERVAL_MS", "3600000", 1));
    assert_ok(setenv("STATREG_TABLE_FILE", "no\033where/now.txt", 1));
    assert_int_equal(statreg_reporter_start_from_env(&reporter, registry), -ENOENT);
    assert_non_null(strstr(statreg_last_error(), "not writable: no?where/now.txt"));
    assert_ok(unsetenv("STATREG_TABLE_FILE"));
    assert_ok(statreg_reporter_start_from_env(&reporter, registry));
    assert_ok(statreg_add(registry, "hits", 3));
    assert_ok(statreg_add(registry, "misses", 4));
    assert_ok(stop());
    assert_int_equal(json_counter(text_of("now.json"), "hits"), 3);
    assert_int_equal(json_counter(text_of("now.json"), "misses"), -1);
    assert_int_equal(json_counter(text_of("log.jsonl"), "hits"), 3);
    assert_non_null(strstr(text_of("now.prom"), "\nhits_total 3\n"));
    assert_int_equal(count_files("*-*.json"), 1);
}

static void *start_while_cancelled(void *unused)
{
    static const struct statreg_sink sink = {.type = STATREG_SINK_DIRECTORY, .target = "."};
    pthread_cancel(pthread_self());
    start_sinks(NEVER_MS, &sink, 1);
    return unused;
}

TEST(a_cancelled_thread_finishes_its_start)
{
    pthread_t starter;
    assert_ok(pthread_create(&starter, NULL, start_while_cancelled, NULL));
    assert_ok(pthread_join(starter, NULL));
    assert_non_null(reporter);
    assert_ok(stop());
    assert_int_equal(count_files("*.json"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_DIRECTORY(a_failing_sink_catches_up_and_disturbs_no_other),
        IN_DIRECTORY(totals_are_exact_under_writers_and_flushes),
        IN_DIRECTORY(it_reports_unasked_and_a_callback_may_use_the_library),
        IN_DIRECTORY(bad_options_are_refused),
        IN_DIRECTORY(the_environment_configures_it),
        IN_DIRECTORY(a_cancelled_thread_finishes_its_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

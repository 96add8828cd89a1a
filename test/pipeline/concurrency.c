/* Many threads in one pipeline, while another reports and resets. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

enum {
    THREADS = 4,
    PACKETS = 20000,
    ABANDON_EVERY = 100,
    LOOKUPS = 400000,
    FORKS = 100,
};

static void pass_packets(void *context, size_t thread)
{
    (void)context, (void)thread;
    for (int i = 0; i < PACKETS; i++) {
        statreg_call call = statreg_call_begin(pipeline, 0, NULL, 0);
        statreg_call_end(&call);
        const statreg_stamp stamp = statreg_call_output(&call, 0);
        call = statreg_call_begin(pipeline, 1, &stamp, 1);
        if (i % ABANDON_EVERY)
            statreg_call_end(&call);
    }
}

static void check_report(void *context)
{
    const struct statreg_node_report *source = reported(0);
    struct statreg_node_report *before = context;

    assert_in_range(source->completed, before->completed, THREADS * PACKETS);
    assert_in_range(source->calls, before->calls, THREADS * PACKETS);
    assert_in_range(source->dropped, 0, THREADS);
    assert_int_equal(source->calls, source->completed + source->dropped);
    assert_in_range(source->threads, source->completed > 0, THREADS);
    *before = *source;
}

TEST(figures_are_exact_under_a_looping_report)
{
    const uint64_t abandoned = THREADS * PACKETS / ABANDON_EVERY;

    declare(OPTIONS(CHAIN(0)));
    assert_ok(statreg_trace_start(0));
    run_threads(THREADS, pass_packets, check_report, &(struct statreg_node_report){0});
    statreg_trace_stop();

    const struct statreg_node_report *node = reported(0);
    assert_int_equal(node->completed, THREADS * PACKETS);
    assert_int_equal(node->dropped, 0);
    node = reported(1);
    assert_int_equal(node->calls, THREADS * PACKETS);
    assert_int_equal(node->dropped, abandoned);
    assert_int_equal(node->stream_latencies[0].count, THREADS * PACKETS);
    assert_int_equal(node->threads, THREADS);
}

static void disturb(void *context)
{
    (void)context;
    statreg_pipeline_pause(pipeline);
    assert_ok(statreg_pipeline_reset(pipeline));
    statreg_pipeline_resume(pipeline);
    assert_in_range(reported(0)->dropped, 0, THREADS);
}

TEST(pauses_and_resets_leave_no_call_half_counted)
{
    declare(OPTIONS(CHAIN(0)));
    run_threads(THREADS, pass_packets, disturb, NULL);

    assert_int_equal(reported(0)->dropped, 0);
    uint64_t ended = published("runtime", "node=\"source\",pipeline=\"p\"").count;
    assert_int_equal(published("calls", "node=\"source\",pipeline=\"p\"").value, ended);
}

struct relay {
    pthread_mutex_t lock;
    statreg_call call;
    statreg_capture *capture;
};

/* Each ends whichever call was begun last, so holds are released by any thread. */
static void relay_calls(void *context, size_t thread)
{
    struct relay *relay = context;
    (void)thread;
    for (int i = 0; i < PACKETS / 10; i++) {
        statreg_call own = statreg_call_begin(pipeline, 1, NULL, 0);
        pthread_mutex_lock(&relay->lock);
        statreg_call last = relay->call;
        relay->call = own;
        pthread_mutex_unlock(&relay->lock);
        statreg_call_end(&last);
    }
}

/* Gives the number of the other open calls. */
static size_t find_hung_call(statreg_capture *capture)
{
    const struct statreg_event *span;
    size_t count = 0, hung = 0;
    assert_ok(statreg_capture_take(capture));
    for (; (span = statreg_capture_unfinished(capture, count)); count++)
        hung += strcmp(span->name, "hung") == 0;
    assert_int_equal(hung, 1);
    return count - hung;
}

static void capture_relay(void *relay)
{
    find_hung_call(((struct relay *)relay)->capture);
}

TEST(captures_keep_a_hung_call_while_others_change_threads)
{
    struct relay relay = {.lock = PTHREAD_MUTEX_INITIALIZER, .capture = statreg_capture_new()};

    declare(OPTIONS(NODES({.name = "hung"}, {.name = "relayed"})));
    assert_ok(statreg_trace_start(0));
    statreg_call_begin(pipeline, 0, NULL, 0);
    run_threads(THREADS, relay_calls, capture_relay, &relay);
    assert_int_equal(find_hung_call(relay.capture), 1);
    statreg_call_end(&relay.call);
    assert_int_equal(find_hung_call(relay.capture), 0);
    statreg_trace_stop();
    statreg_capture_free(relay.capture);
}

struct lookups {
    int64_t latest;
    uint64_t found, torn;
};

/* Each word of the stamp repeats its timestamp, so a mixture of two shows. */
static void put_and_find(void *context, size_t thread)
{
    struct lookups *lookups = context;
    uint64_t found = 0, torn = 0;

    for (size_t i = 0; i < LOOKUPS; i++) {
        uint64_t own = i * THREADS + thread + 1;
        statreg_stamp_put(pipeline, 0, (int64_t)own, (statreg_stamp){own, own, own, own});
        uint64_t other =
            (uint64_t)__atomic_exchange_n(&lookups->latest, (int64_t)own, __ATOMIC_RELAXED);
        const statreg_stamp expected = {other, other, other, other};
        const statreg_stamp stamp = statreg_stamp_find(pipeline, 0, (int64_t)other);
        found += !is_empty(stamp);
        torn += !is_empty(stamp) && memcmp(&stamp, &expected, sizeof stamp) != 0;
    }
    __atomic_fetch_add(&lookups->found, found, __ATOMIC_RELAXED);
    __atomic_fetch_add(&lookups->torn, torn, __ATOMIC_RELAXED);
}

TEST(a_lookup_gives_the_whole_stamp_or_counts_a_miss)
{
    struct lookups lookups = {0};

    declare(OPTIONS(CHAIN(2)));
    run_threads(THREADS, put_and_find, NULL, &lookups);
    assert_int_equal(lookups.torn, 0);
    assert_true(lookups.found > 0);
    assert_int_equal(published("misses", "pipeline=\"p\",stream=\"packets\"").value,
                     (uint64_t)THREADS * LOOKUPS - lookups.found);
}

static void begin_call(void *calls, size_t thread)
{
    ((statreg_call *)calls)[thread] = statreg_call_begin(pipeline, 0, NULL, 0);
}

TEST(the_bottleneck_has_the_most_time_for_each_thread)
{
    statreg_call calls[THREADS];

    use_fake_clock();
    at(0);
    declare(OPTIONS(NODES({.name = "wide"}, {.name = "narrow"})));
    run_threads(THREADS, begin_call, NULL, calls);
    at(100);
    for (size_t i = 0; i < THREADS; i++)
        statreg_call_end(&calls[i]); /* not on the thread that began it */
    run(1, 100, 300, NULL, 0);

    assert_int_equal(reported(0)->dropped, 0);
    assert_close(reported(0)->share, 2.0 / 3, 1e-9);
    assert_false(reported(0)->bottleneck);
    assert_true(reported(1)->bottleneck);
}

TEST(the_count_of_threads_stops_at_its_limit)
{
    statreg_call calls[10];

    declare(OPTIONS(NODES({.name = "a"})));
    for (int round = 0; round < 30; round++)
        run_threads(COUNT_OF(calls), begin_call, NULL, calls);
    assert_int_equal(reported(0)->threads, STATREG_MAX_NODE_THREADS);
    assert_int_equal(reported(0)->calls, 300);
}

static void *put_until_stopped(void *stopped)
{
    while (!__atomic_load_n((bool *)stopped, __ATOMIC_RELAXED))
        statreg_stamp_put(pipeline, 0, 1, (statreg_stamp){1, 1, 1, 1});
    return NULL;
}

TEST(a_fork_in_mid_put_spoils_no_history)
{
    pthread_t putter;
    bool stopped = false;
    int status = 0;

    declare(OPTIONS(CHAIN(1)));
    assert_ok(pthread_create(&putter, NULL, put_until_stopped, &stopped));
    for (int i = 0; i < FORKS && status == 0; i++) {
        pid_t child = fork();
        if (child == 0) {
            statreg_stamp_put(pipeline, 0, 2, (statreg_stamp){2, 2, 2, 2});
            _exit(is_empty(statreg_stamp_find(pipeline, 0, 2)));
        }
        assert_int_equal(waitpid(child, &status, 0), child);
    }
    __atomic_store_n(&stopped, true, __ATOMIC_RELAXED);
    pthread_join(putter, NULL);
    assert_int_equal(status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PIPELINE(figures_are_exact_under_a_looping_report),
        WITH_PIPELINE(pauses_and_resets_leave_no_call_half_counted),
        WITH_PIPELINE(captures_keep_a_hung_call_while_others_change_threads),
        WITH_PIPELINE(a_lookup_gives_the_whole_stamp_or_counts_a_miss),
        WITH_PIPELINE(the_bottleneck_has_the_most_time_for_each_thread),
        WITH_PIPELINE(the_count_of_threads_stops_at_its_limit),
        WITH_PIPELINE(a_fork_in_mid_put_spoils_no_history),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

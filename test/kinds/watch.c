/* Gauges computed by a callback. Several of these tests fail by never ending. */
#include <pthread.h>

#include "support.h"

static statreg_watch *watch;
static pthread_barrier_t meeting;

static int setup(void **state)
{
    return pthread_barrier_init(&meeting, NULL, 2) || fixture_setup(state);
}

static int teardown(void **state)
{
    return pthread_barrier_destroy(&meeting) || fixture_teardown(state);
}

static void start_watch(int64_t (*read)(void *), void *context)
{
    assert_non_null(watch = statreg_watch_new(registry, "w", NULL, read, context));
}

static void publish_aside(void *unused, size_t thread)
{
    (void)unused, (void)thread;
    statreg_snapshot *own = statreg_snapshot_new();
    if (statreg_publish(registry, own, 0) != 0)
        abort();
    statreg_snapshot_free(own);
}

static int64_t count_calls(void *calls)
{
    return __atomic_add_fetch((int64_t *)calls, 1, __ATOMIC_RELAXED);
}

static double read_real(void *real)
{
    return *(double *)real;
}

TEST(each_publish_calls_once_until_the_watch_is_freed)
{
    int64_t calls = 0;
    double real = -0.5;
    start_watch(count_calls, &calls);
    assert_non_null(statreg_watch_new_real(
        registry, "real", &(struct statreg_options){.range = true}, read_real, &real));
    publish(STATREG_RESET_GAUGES);
    assert_flat("w", 1);
    real = 2.5;
    statreg_reader *reader = statreg_reader_new(registry, NULL);
    assert_ok(statreg_reader_publish(reader, snapshot, 0));
    statreg_reader_free(reader);
    assert_flat("w", 2);
    assert_close(stat_of("real").real, 2.5, 0);
    assert_close(stat_of("real").real_min, -0.5, 0);

    statreg_watch_free(watch);
    publish(STATREG_RESET);
    assert_flat("w", 2);
    publish(0);
    assert_absent("w");
    assert_int_equal(calls, 2);
}

TEST(a_bad_watch_is_refused)
{
    assert_ok(statreg_add(registry, "counter", 1));
    assert_null(statreg_watch_new(registry, "counter", NULL, count_calls, NULL));
    assert_non_null(strstr(statreg_last_error(), "another kind"));
    assert_null(statreg_watch_new(registry, "w", NULL, NULL, NULL));
    assert_non_null(strstr(statreg_last_error(), "callback"));
    assert_null(statreg_watch_new(NULL, "w", NULL, count_calls, NULL));
    publish(0);
    assert_absent("w");
}

static int64_t use_the_library(void *calls)
{
    statreg_watch_free(statreg_watch_new(registry, "brief", NULL, count_calls, calls));
    publish_aside(NULL, 0);
    return statreg_add(registry, "made", 1) + count_calls(calls);
}

TEST(a_callback_may_create_keys_and_publish)
{
    int64_t calls = 0;
    start_watch(use_the_library, &calls);
    publish(0);
    assert_flat("made", 1);
    assert_flat("w", 1);
}

static pthread_mutex_t host_lock = PTHREAD_MUTEX_INITIALIZER;

static int64_t take_host_lock(void *unused)
{
    (void)unused;
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    pthread_mutex_lock(&host_lock);
    pthread_mutex_unlock(&host_lock);
    return 7;
}

/* Takes both of the library's locks, while the callback is in progress. */
static void *create_under_host_lock(void *unused)
{
    pthread_barrier_wait(&meeting);
    pthread_mutex_lock(&host_lock);
    pthread_barrier_wait(&meeting);
    statreg_add(registry, "made", 1);
    statreg_reader_free(statreg_reader_new(registry, NULL));
    pthread_mutex_unlock(&host_lock);
    return unused;
}

TEST(a_callback_may_wait_for_a_thread_that_creates_a_key)
{
    pthread_t thread;
    start_watch(take_host_lock, NULL);
    assert_ok(pthread_create(&thread, NULL, create_under_host_lock, NULL));
    publish(0);
    assert_ok(pthread_join(thread, NULL));
    assert_flat("w", 7);
    assert_flat("made", 1);
}

static int64_t free_watch(void *unused)
{
    (void)unused;
    statreg_watch_free(watch);
    return 7;
}

TEST(a_callback_may_free_its_own_watch)
{
    int64_t calls[2] = {0};
    assert_non_null(statreg_watch_new(registry, "before", NULL, count_calls, &calls[0]));
    start_watch(free_watch, NULL);
    assert_non_null(statreg_watch_new(registry, "after", NULL, count_calls, &calls[1]));
    publish(STATREG_RESET);
    assert_flat("w", 7);
    publish(0);
    assert_absent("w");
    assert_flat("before", 2);
    assert_flat("after", 2);
}

static int64_t meet_and_free_watch(void *unused)
{
    pthread_barrier_wait(&meeting);
    return free_watch(unused);
}

TEST(two_runs_of_a_callback_may_both_free_its_watch)
{
    start_watch(meet_and_free_watch, NULL);
    run_threads(2, publish_aside, NULL, NULL);
    publish(STATREG_RESET);
    assert_flat("w", 7);
    publish(0);
    assert_absent("w");
}

static int64_t cancel_self(void *unused)
{
    (void)unused;
    pthread_cancel(pthread_self());
    pthread_testcancel();
    return 7;
}

static void *publish_into(void *out)
{
    return statreg_publish(registry, out, 0) == 0 ? out : NULL;
}

TEST(a_publisher_is_not_cancelled_inside_a_callback)
{
    pthread_t thread;
    start_watch(cancel_self, NULL);
    assert_ok(pthread_create(&thread, NULL, publish_into, snapshot));
    assert_ok(pthread_join(thread, NULL));
    assert_flat("w", 7);
    statreg_watch_free(watch);
}

enum {
    CHURNS = 100
};

struct visits {
    int64_t entered, left;
};

static int64_t linger(void *context)
{
    struct visits *visits = context;
    count_calls(&visits->entered);
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    return count_calls(&visits->left);
}

/* Frees each watch as soon as some publisher has entered its callback. */
static void churn(void *overlaps, size_t thread)
{
    for (int i = 0; i < CHURNS; i++) {
        struct visits visits = {0};
        statreg_watch *own = statreg_watch_new(registry, thread ? "a" : "b", NULL, linger, &visits);
        if (i % 2)
            publish_aside(NULL, 0);
        while (!__atomic_load_n(&visits.entered, __ATOMIC_RELAXED))
            nanosleep(&(struct timespec){.tv_nsec = 10000}, NULL);
        statreg_watch_free(own);
        if (visits.entered != visits.left)
            count_calls(overlaps);
    }
}

static void keep_publishing(void *unused)
{
    (void)unused;
    publish(STATREG_RESET);
}

TEST(free_waits_for_the_callback)
{
    int64_t overlaps = 0;
    run_threads(2, churn, keep_publishing, &overlaps);
    assert_int_equal(overlaps, 0);
}

#define WITH_MEETING(name) cmocka_unit_test_setup_teardown(name, setup, teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(each_publish_calls_once_until_the_watch_is_freed),
        WITH_FIXTURE(a_bad_watch_is_refused),
        WITH_FIXTURE(a_callback_may_create_keys_and_publish),
        WITH_MEETING(a_callback_may_wait_for_a_thread_that_creates_a_key),
        WITH_FIXTURE(a_callback_may_free_its_own_watch),
        WITH_MEETING(two_runs_of_a_callback_may_both_free_its_watch),
        WITH_FIXTURE(a_publisher_is_not_cancelled_inside_a_callback),
        WITH_FIXTURE(free_waits_for_the_callback),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

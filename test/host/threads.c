/* Threads may come and go for ever, and may outlive a registry that they wrote to. */
#include <pthread.h>

#include "heap.h"
#include "require.h"
#include "sample_stats.h"

enum {
    AT_ONCE = 8,
    THREADS = 16000 / SLOWDOWN
};

static struct sample_stats stats;
static pthread_barrier_t barrier;
static int64_t last_total;

static void *record_once(void *unused)
{
    sample_stats_record(&stats, 7);
    return unused;
}

static void record_together(void *context, size_t thread)
{
    (void)thread;
    record_once(context);
    pthread_barrier_wait(&barrier);
}

static void start_short_threads(void *context, size_t thread)
{
    (void)thread;
    for (int started = AT_ONCE; started < THREADS; started += AT_ONCE) {
        pthread_t threads[AT_ONCE];
        for (int i = 0; i < AT_ONCE; i++)
            require(pthread_create(&threads[i], NULL, record_once, context) == 0);
        for (int i = 0; i < AT_ONCE; i++)
            require(pthread_join(threads[i], NULL) == 0);
    }
}

static void check_total(void *context)
{
    (void)context;
    publish(0);
    assert_in_range(flat_value("g/runs"), last_total, 7 * THREADS);
    assert_flat("g/run_ns/sum", 7 * flat_value("g/run_ns/count"));
    last_total = flat_value("g/runs");
    usleep(20); /* leaves the processor to the threads that are starting */
}

/* A publish visits each lane and cell, so a constant number of blocks also bounds its time. */
TEST(short_threads_lose_nothing_and_leave_nothing)
{
    sample_stats_open(&stats, "g");
    assert_ok(pthread_barrier_init(&barrier, NULL, AT_ONCE));
    run_threads(AT_ONCE, record_together, NULL, NULL);
    pthread_barrier_destroy(&barrier);
    check_total(NULL);
    size_t blocks = heap_blocks();

    run_threads(1, start_short_threads, check_total, NULL);
    publish(0);
    assert_flat("g/runs", 7 * THREADS);
    assert_flat("g/batch/count", THREADS);
    assert_flat("g/run_ns/sum", 7 * THREADS);
    assert_flat("g/errors/refused", 7 * THREADS);
    assert_int_equal(heap_blocks(), blocks);
    sample_stats_release(&stats);
}

static void record_and_race(void *context, size_t thread)
{
    record_together(context, thread);
    if (thread == 0) {
        sample_stats_release(&stats);
        statreg_registry_free(registry);
    }
}

/* Each registry also inherits the last one's positions and cells, and must find them empty. */
TEST(a_registry_may_be_freed_while_its_past_writers_exit)
{
    assert_ok(pthread_barrier_init(&barrier, NULL, AT_ONCE));
    for (int round = 0; round < 50; round++) {
        sample_stats_open(&stats, "g");
        publish(0);
        assert_flat("g/runs", 0);
        assert_flat("g/batch/count", 0);
        assert_flat("g/run_ns/sum", 0);
        assert_flat("g/errors/refused", 0);
        run_threads(AT_ONCE, record_and_race, NULL, NULL);
        assert_flat("g/runs", 0);
        registry = statreg_registry_new();
    }
    pthread_barrier_destroy(&barrier);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(short_threads_lose_nothing_and_leave_nothing),
        WITH_FIXTURE(a_registry_may_be_freed_while_its_past_writers_exit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

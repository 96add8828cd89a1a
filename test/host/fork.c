/* A forked child keeps its parent's figures, and waits for none of the threads that it lost. */
#include <pthread.h>
#include <sys/wait.h>

#include "require.h"
#include "sample_stats.h"

enum {
    FORKS = 1000 / SLOWDOWN,
    BUSY_THREADS = 3,
    HUNG_SECONDS = 60
};

static struct sample_stats stats;
static int forks, threads_started;

/* A sanitizer's allocator may stay locked in a child, so there a fork falls between steps. */
static void hold_allocator(bool hold)
{
    static pthread_mutex_t allocator = PTHREAD_MUTEX_INITIALIZER;
    if (SANITIZED)
        require((hold ? pthread_mutex_lock(&allocator) : pthread_mutex_unlock(&allocator)) == 0);
}

static void in_child(void (*work)(void))
{
    hold_allocator(true);
    pid_t child = fork();
    hold_allocator(false);
    if (child == 0) {
        alarm(HUNG_SECONDS);
        work();
        _exit(0);
    }
    int status;
    assert_true(child > 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

/* 0 for a key that is absent. */
static int64_t figure(const char *flat_key)
{
    int64_t value;
    return statreg_snapshot_get(snapshot, flat_key, &value) == 0 ? value : 0;
}

static void open_and_release(const char *instance)
{
    struct sample_stats own;
    require(sample_stats_init_in(&own, registry, instance, NULL, 0) == 0);
    sample_stats_record(&own, 1);
    sample_stats_release(&own);
}

static void use_everything(void)
{
    int64_t runs = figure("g/runs"), samples = figure("g/run_ns/count");
    sample_stats_record(&stats, 7);
    open_and_release("child");
    require(statreg_publish(registry, snapshot, 0) == 0);
    require(figure("child/batch/count") == 1);
    require(figure("g/runs") >= runs + 7);
    require(figure("g/run_ns/count") > samples);
    require(figure("g/run_ns/sum") == 7 * figure("g/run_ns/count"));
    require(figure("g/run_ns/sumsqoffset") == 0);
    require(figure("g/errors") == figure("g/errors/refused"));

    require(statreg_restart(registry) == 0);
    sample_stats_record(&stats, 7);
    require(statreg_publish(registry, snapshot, 0) == 0);
    require(figure("g/runs") == 7 && figure("g/run_ns/count") == 1 && figure("g/errors") == 7);
}

/* Threads 0, 1 and 2 record, create keys and publish. They pause so that forks get their turn. */
static void keep_busy(void *context, size_t thread)
{
    statreg_snapshot *own = statreg_snapshot_new();
    __atomic_fetch_add(&threads_started, 1, __ATOMIC_RELAXED);
    for (unsigned step = 1; __atomic_load_n(&forks, __ATOMIC_RELAXED) < FORKS; step++) {
        char instance[32];
        hold_allocator(true);
        if (thread == 0) {
            for (int i = 0; i < 200; i++)
                sample_stats_record(&stats, 7);
        } else if (thread == 1) {
            snprintf(instance, sizeof instance, "c%u", step);
            open_and_release(instance);
        } else {
            require(statreg_reader_publish(context, own, STATREG_RESET) == 0);
        }
        hold_allocator(false);
        if (step % 8 == 0)
            usleep(50);
    }
    statreg_snapshot_free(own);
}

static void fork_once(void *context)
{
    (void)context;
    if (__atomic_load_n(&threads_started, __ATOMIC_RELAXED) < BUSY_THREADS || forks == FORKS)
        return;
    publish(0);
    in_child(use_everything);
    __atomic_fetch_add(&forks, 1, __ATOMIC_RELAXED);
}

TEST(children_of_a_busy_process_record_and_publish)
{
    sample_stats_open(&stats, "g");
    assert_ok(statreg_set_released_limit(registry, 100));
    run_threads(BUSY_THREADS, keep_busy, fork_once, statreg_reader_new(registry, NULL));
    sample_stats_release(&stats);
}

static statreg_reader *reader;

static void record_five(void *context, size_t thread)
{
    (void)context, (void)thread;
    sample_stats_record(&stats, 5);
}

static void keep_then_restart(void)
{
    require(statreg_publish(registry, snapshot, 0) == 0);
    require(figure("g/runs") == 25 && figure("g/batch/count") == 5 && figure("slot") == 3);
    require(figure("gone/runs") == 1);

    sample_stats_record(&stats, 5);
    require(statreg_restart(registry) == 0);
    for (int64_t expected = 0; expected <= 2; expected += 2) {
        for (int each = 0; each < 2; each++) {
            struct statreg_stat stat;
            require((each ? statreg_reader_publish(reader, snapshot, 0)
                          : statreg_publish(registry, snapshot, 0)) == 0);
            require(figure("g/runs") == expected && figure("g/batch/sum") == expected);
            require(figure("g/errors/refused") == expected && figure("slot") == 0);
            require(figure("g/depth") == (expected ? expected : 5));
            require(statreg_snapshot_find(snapshot, "g/run_ns", &stat) == 0);
            require(stat.max == expected);
            require(statreg_snapshot_find(snapshot, "gone/runs", &stat) == -ENOENT);
        }
        sample_stats_record(&stats, 2);
    }
}

TEST(a_worker_keeps_the_figures_until_it_restarts)
{
    statreg_slot *slot;
    reader = statreg_reader_new(registry, NULL);
    sample_stats_open(&stats, "g");
    assert_ok(statreg_slot_get(registry, "slot", &slot));
    statreg_slot_add(slot, 3);
    sample_stats_record(&stats, 5);
    assert_ok(statreg_reader_publish(reader, snapshot, STATREG_RESET));
    run_threads(4, record_five, NULL, NULL);
    open_and_release("gone");

    in_child(keep_then_restart);
    publish(0);
    assert_flat("g/runs", 25);
    assert_flat("g/batch/count", 5);
    sample_stats_release(&stats);
}

static pthread_barrier_t barrier;

static statreg_stddev spread;

/* Stops inside its fourth update, with the square written and the count not yet. */
static void *stall_in_an_update(void *unused)
{
    for (int i = 0; i < 3; i++)
        statreg_stddev_record(&spread, 7);
    uint64_t *words = statreg_view_address_()->arrays.words;
    require(statreg_within_(words, spread.handle.position_, 0));
    struct statreg_cell_ *cell = (struct statreg_cell_ *)&words[spread.handle.position_];
    statreg_enter_(words, cell);
    statreg_cell_square_(words, cell, 7);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    require(statreg_plus_sample_(&cell->packed, 7));
    statreg_leave_(words);
    return unused;
}

static void count_the_torn_cell(void)
{
    require(statreg_publish(registry, snapshot, 0) == 0);
    require(figure("spread/count") == 1 && figure("spread/sum") == 7);
    require(figure("statreg/dropped/fork") == 3);
}

TEST(samples_beside_a_half_written_one_are_counted_as_dropped)
{
    pthread_t thread;
    assert_ok(statreg_stddev_open(&spread, registry, "spread", NULL));
    statreg_stddev_record(&spread, 7);
    assert_ok(pthread_barrier_init(&barrier, NULL, 2));
    assert_ok(pthread_create(&thread, NULL, stall_in_an_update, NULL));
    pthread_barrier_wait(&barrier);
    in_child(count_the_torn_cell);
    pthread_barrier_wait(&barrier);
    assert_ok(pthread_join(thread, NULL));
    pthread_barrier_destroy(&barrier);

    publish(0);
    assert_flat("spread/count", 5);
    assert_flat("spread/sum", 35);
    assert_absent("statreg/dropped/fork");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(a_worker_keeps_the_figures_until_it_restarts),
        WITH_FIXTURE(samples_beside_a_half_written_one_are_counted_as_dropped),
        WITH_FIXTURE(children_of_a_busy_process_record_and_publish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Updates count from before the library's own constructor until the last destructor. */
#include <limits.h>
#include <pthread.h>
#include <semaphore.h>

#include "require.h"
#include "support.h"

/* ThreadSanitizer forgets a thread in the last round of its destructors. */
#ifdef __SANITIZE_THREAD__
#define DESTRUCTOR_ROUNDS (PTHREAD_DESTRUCTOR_ITERATIONS - 1)
#else
#define DESTRUCTOR_ROUNDS PTHREAD_DESTRUCTOR_ITERATIONS
#endif

STAT_GROUP(life_stats, STAT_EXPORTED(events), STAT_AVG_EXPORTED(sizes));
static STAT_GLOBAL(life_stats, life, "life");

static statreg_reader *early_reader;
static int64_t recorded;
static sem_t main_has_returned, late_thread_recorded;
static pthread_key_t thread_key;

static void record(void)
{
    STAT_EVENT(life, events);
    STAT_EVENT(life, sizes, 7);
    require(statreg_add(statreg_global(), "by name", 1) == 0);
    __atomic_fetch_add(&recorded, 1, __ATOMIC_RELAXED);
}

static void require_all_counted(void)
{
    static const char *const keys[] = {"life/events", "life/sizes/count", "by name"};
    statreg_snapshot *all = statreg_snapshot_new();
    require(statreg_publish(statreg_global(), all, 0) == 0);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        int64_t value;
        require(statreg_snapshot_get(all, keys[i], &value) == 0 && value == recorded);
    }
    statreg_snapshot_free(all);
}

static void before_the_library(void)
{
    early_reader = statreg_reader_new(statreg_global(), NULL);
    require(statreg_add(statreg_global(), "early", 3) == 0);
}

/* The constructor attribute has no priority below the library's. */
__attribute__((used,
               section(".init_array.00100"))) static void (*const first)(void) = before_the_library;

__attribute__((constructor)) static void before_main(void)
{
    record();
}

TEST(constructors_may_record_and_make_readers)
{
    assert_ok(statreg_reader_publish(early_reader, snapshot, 0));
    assert_flat("early", 3);
    assert_flat("life/sizes/sum", 7);

    /* Both intervals began with the registry. */
    uint64_t interval_ns = statreg_snapshot_get_info(snapshot)->interval_ns;
    assert_ok(statreg_publish(statreg_global(), snapshot, 0));
    assert_in_range(interval_ns, 0, statreg_snapshot_get_info(snapshot)->interval_ns);
}

static void *record_and_show_lane(void *unused)
{
    (void)unused;
    record();
    return statreg_view_address_()->arrays.words;
}

/* The library's destructor has given this thread's lane away. Two writers must not share it. */
static void record_in_destructor(void *rounds_left)
{
    pthread_t other;
    void *own_lane = record_and_show_lane(NULL), *other_lane;
    require(pthread_create(&other, NULL, record_and_show_lane, NULL) == 0);
    require(pthread_join(other, &other_lane) == 0 && other_lane != own_lane);
    pthread_setspecific(thread_key, (void *)((uintptr_t)rounds_left - 1));
}

static void arm_destructor(void *context, size_t thread)
{
    (void)context;
    if (thread % 2)
        record();
    pthread_setspecific(thread_key, (void *)DESTRUCTOR_ROUNDS);
}

TEST(thread_destructors_may_record_in_every_round)
{
    int64_t before = recorded;
    assert_ok(pthread_key_create(&thread_key, record_in_destructor));
    run_threads(8, arm_destructor, NULL, NULL);
    assert_int_equal(recorded - before, 4 + 8 * 2 * DESTRUCTOR_ROUNDS);
    require_all_counted();
}

static void *record_after_main(void *unused)
{
    sem_wait(&main_has_returned);
    record();
    sem_post(&late_thread_recorded);
    for (;;)
        require(statreg_add(statreg_global(), "until the end", 1) == 0);
    return unused;
}

__attribute__((destructor(101))) static void last_of_all(void)
{
    record();
    sem_post(&main_has_returned);
    sem_wait(&late_thread_recorded);
    require_all_counted();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(constructors_may_record_and_make_readers),
        WITH_FIXTURE(thread_destructors_may_record_in_every_round),
    };
    pthread_t late;
    require(sem_init(&main_has_returned, 0, 0) == 0 && sem_init(&late_thread_recorded, 0, 0) == 0);
    require(pthread_create(&late, NULL, record_after_main, NULL) == 0 && pthread_detach(late) == 0);
    require(atexit(record) == 0);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

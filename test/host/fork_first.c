/* A fork waits for the publish in progress, and for no thread that is only waiting. */
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "registry/process.h"
#include "require.h"
#include "support.h"

enum {
    PUBLISHERS = 4,
    HUNG_SECONDS = 20
};

struct waiter {
    pthread_t thread;
    void (*work)(void);
    long id;
    bool done;
};

static int went_ahead, child_status;

static void *run(void *context)
{
    struct waiter *waiter = context;
    __atomic_store_n(&waiter->id, syscall(SYS_gettid), __ATOMIC_RELAXED);
    waiter->work();
    __atomic_store_n(&waiter->done, true, __ATOMIC_RELAXED);
    return NULL;
}

static bool is_asleep(const struct waiter *waiter)
{
    char path[64], state = 0;
    snprintf(path, sizeof path, "/proc/self/task/%ld/stat",
             __atomic_load_n(&waiter->id, __ATOMIC_RELAXED));
    FILE *file = fopen(path, "r");
    if (file) {
        bool read = fscanf(file, "%*d (%*[^)]) %c", &state) == 1;
        fclose(file);
        return read && state == 'S';
    }
    return false;
}

/* An emulator's own locks may put it to sleep for a moment, so it must be seen so many times. */
static void start_and_see_wait(struct waiter *waiter, void (*work)(void))
{
    *waiter = (struct waiter){.work = work};
    require(pthread_create(&waiter->thread, NULL, run, waiter) == 0);
    for (int seen = 0; seen < 10 && !__atomic_load_n(&waiter->done, __ATOMIC_RELAXED); usleep(500))
        seen = is_asleep(waiter) ? seen + 1 : 0;
}

static void take_publish_lock(void)
{
    srg_lock_publish();
    __atomic_fetch_add(&went_ahead, 1, __ATOMIC_RELAXED);
    srg_unlock_publish();
}

static void create_key(void)
{
    require(statreg_add(registry, "new", 1) == 0);
    __atomic_fetch_add(&went_ahead, 1, __ATOMIC_RELAXED);
}

static void fork_and_count(void)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(HUNG_SECONDS);
        require(statreg_publish(registry, snapshot, 0) == 0);
        _exit(went_ahead);
    }
    require(child > 0 && waitpid(child, &child_status, 0) == child);
}

TEST(a_fork_goes_ahead_of_publishers_and_creators_of_keys)
{
    struct waiter waiters[PUBLISHERS + 2];
    srg_lock_publish();
    for (int i = 0; i < PUBLISHERS; i++)
        start_and_see_wait(&waiters[i], take_publish_lock);
    start_and_see_wait(&waiters[PUBLISHERS], fork_and_count);
    start_and_see_wait(&waiters[PUBLISHERS + 1], create_key);
    srg_lock_keys(); /* the publish in progress still gets this */
    srg_unlock_both();

    for (size_t i = 0; i < COUNT_OF(waiters); i++)
        assert_ok(pthread_join(waiters[i].thread, NULL));
    assert_int_equal(child_status, 0);
    assert_int_equal(went_ahead, PUBLISHERS + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(a_fork_goes_ahead_of_publishers_and_creators_of_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* An update finds its thread's lane afresh, even if the optimiser sees the whole library. */
#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "require.h"
#include "sample_stats.h"

enum {
    MOVES = 6,
    STACK_SIZE = 1 << 20
};

static struct sample_stats stats;
static ucontext_t fiber, carrier;

/* The second of the two takes the inlined path. */
__attribute__((always_inline)) static inline void update_twice(void)
{
    for (int i = 0; i < 2; i++) {
        STAT_EVENT(stats, runs, 7);
        STAT_EVENT(stats, run_ns, 7);
        require(statreg_add(registry, "by name", 7) == 0);
    }
}

static void update_between_moves(void)
{
    for (;;) {
        update_twice();
        swapcontext(&fiber, &carrier);
        update_twice();
        swapcontext(&fiber, &carrier);
    }
}

/* Then outgrows its counters, so that an update through their old address would be lost. */
static void *carry_fiber(void *unused)
{
    static unsigned keys;
    require(swapcontext(&carrier, &fiber) == 0);
    for (unsigned end = 2 * keys + 512; keys < end; keys++) {
        char key[16];
        snprintf(key, sizeof key, "k%u", keys);
        require(statreg_add(registry, key, 1) == 0);
    }
    return unused;
}

/* A thread's variables lie in its stack, so afterwards their old address faults. */
static void carry_on_a_new_thread(char *stack)
{
    pthread_attr_t attributes;
    pthread_t thread;
    assert_ok(pthread_attr_init(&attributes));
    assert_ok(pthread_attr_setstack(&attributes, stack, STACK_SIZE));
    assert_ok(pthread_create(&thread, &attributes, carry_fiber, NULL));
    assert_ok(pthread_join(thread, NULL));
    pthread_attr_destroy(&attributes);
    assert_ok(mprotect(stack, STACK_SIZE, PROT_NONE));
}

TEST(a_fiber_may_change_threads_between_updates)
{
    size_t size = (MOVES + 1) * (size_t)STACK_SIZE;
    char *stacks = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(stacks != MAP_FAILED);
    sample_stats_open(&stats, "g");
    assert_ok(getcontext(&fiber));
    fiber.uc_stack = (stack_t){.ss_sp = stacks, .ss_size = STACK_SIZE};
    makecontext(&fiber, update_between_moves, 0);

    for (size_t move = 1; move <= MOVES; move++)
        carry_on_a_new_thread(stacks + move * STACK_SIZE);
    publish(0);
    assert_flat("g/runs", 14 * MOVES);
    assert_flat("g/run_ns/sum", 14 * MOVES);
    assert_flat("by name", 14 * MOVES);
    sample_stats_release(&stats);
    munmap(stacks, size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(a_fiber_may_change_threads_between_updates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

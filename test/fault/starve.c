/*
 * Runs each scenario for every N: once with its Nth allocation refused, and once with all from the
 * Nth on. Each trial has a process of its own, as the library keeps lanes, columns and blocks for
 * reuse and would not allocate them a second time.
 */
#include "starve.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EPOCHS_TO_RECLAIM = 8
};

static size_t earlier_refusals;

void begin_call(void)
{
    /* An error of another kind, so that a stale explanation cannot pass for a new one. */
    assert_int_equal(statreg_restart(NULL), -EFAULT);
    earlier_refusals = allocator.refusals;
    allocator.watching = true;
}

bool end_call(int error)
{
    allocator.watching = false;
    if (!error)
        return false;
    assert_int_equal(error, -ENOMEM);
    assert_non_null(strstr(statreg_last_error(), "memory"));
    assert_true(allocator.refusals > earlier_refusals);
    return true;
}

/* Reporting a drop takes a counter, and so draws on pools that a scenario may not touch. */
static void publish_a_counter(void)
{
    assert_ok(statreg_add(registry, "counter", 1));
    publish(0);
}

static void run_in_fixture(void (*run)(void))
{
    assert_ok(fixture_setup(NULL));
    run();
    assert_ok(fixture_teardown(NULL));
}

/*
 * The second run shows that the library has recovered. It also fills the library's pools as a run
 * without refusals does, so any further block is a leak.
 */
static struct allocator run_twice(const struct scenario *scenario, size_t first, size_t last)
{
    allocator = (struct allocator){.first_refused = first, .last_refused = last};
    run_in_fixture(scenario->run);
    struct allocator outcome = allocator;

    allocator.last_refused = 0;
    run_in_fixture(scenario->run);
    for (int i = 0; i < EPOCHS_TO_RECLAIM; i++)
        run_in_fixture(publish_a_counter);
    outcome.live_blocks = allocator.live_blocks;
    return outcome;
}

static struct allocator run_trial(const struct scenario *scenario, size_t first, size_t last)
{
    struct allocator *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(shared != MAP_FAILED);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        /* Or else a failed assertion would go on to the next test in the child too. */
        setenv("CMOCKA_TEST_ABORT", "1", true);
        *shared = run_twice(scenario, first, last);
        _exit(0);
    }
    int status = -1;
    assert_true(child > 0 && waitpid(child, &status, 0) == child);
    struct allocator outcome = *shared;
    munmap(shared, sizeof *shared);
    if (status != 0)
        fail_msg("failed with allocations %zu to %zu refused", first, last);
    return outcome;
}

static void starve(void **state)
{
    const struct scenario *scenario = *state;
    struct allocator fed = run_trial(scenario, 0, 0);
    assert_true(fed.requests > 0);

    for (size_t first = 1; first <= fed.requests; first++) {
        const size_t lasts[] = {first, SIZE_MAX};
        for (size_t i = 0; i < COUNT_OF(lasts); i++) {
            struct allocator starved = run_trial(scenario, first, lasts[i]);
            assert_true(starved.refusals > 0);
            if (starved.live_blocks != fed.live_blocks)
                fail_msg("%ld blocks leaked with allocations %zu to %zu refused",
                         starved.live_blocks - fed.live_blocks, first, lasts[i]);
        }
    }
}

int main(void)
{
    int failures = 0;
    for (size_t i = 0; i < scenario_count; i++) {
        const struct CMUnitTest test[] = {
            {.name = scenarios[i].name,
             .test_func = starve,
             .initial_state = (void *)&scenarios[i]},
        };
        failures += cmocka_run_group_tests(test, NULL, NULL);
    }
    return failures != 0;
}

/* A time that one thread has read is never ahead of the clock in a thread that sees it. */
#include "support.h"

static uint64_t latest, steps_back;

static void pass_times_on(void *context, size_t thread)
{
    (void)context, (void)thread;
    for (int i = 0; i < 3000000; i++) {
        uint64_t seen = __atomic_load_n(&latest, __ATOMIC_ACQUIRE), now = statreg_now();
        if (now < seen)
            __atomic_fetch_add(&steps_back, 1, __ATOMIC_RELAXED);
        __atomic_store_n(&latest, now, __ATOMIC_RELEASE);
    }
}

/* It spans the calibration, too. */
TEST(time_never_runs_backwards_between_threads)
{
    run_threads(2, pass_times_on, NULL, NULL);
    assert_int_equal(steps_back, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(time_never_runs_backwards_between_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

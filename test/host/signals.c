/* The slot calls work in a signal handler, whatever call of the library it interrupts. */
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

#include "require.h"
#include "support.h"

enum {
    THREADS = 20,
    SIGNALS_EACH = 100
};

static statreg_slot *slot;
static statreg_counter counter;
static sigset_t alarm_only;
static int64_t signals, own_adds;

/* Adds 1 in all, through each of the calls. */
static void handle_alarm(int number)
{
    (void)number;
    int64_t taken = statreg_slot_exchange(slot, 0);
    if (statreg_global() && statreg_slot_load(slot) == 0)
        statreg_slot_add(slot, taken + 1);
    __atomic_fetch_add(&signals, 1, __ATOMIC_RELAXED);
}

/* The timer is set anew for each signal, so that a slow machine is not swamped. */
static void until_signal(void (*work)(void))
{
    int64_t before = __atomic_load_n(&signals, __ATOMIC_RELAXED);
    require(setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20}, NULL) == 0);
    while (__atomic_load_n(&signals, __ATOMIC_RELAXED) == before)
        work();
}

static void stay_out_of_the_library(void)
{
}

static void update(void)
{
    statreg_slot_add(slot, 1);
    statreg_counter_add(&counter, 1);
    own_adds += 2;
}

static void hold_the_locks(void)
{
    statreg_avg passing;
    require(statreg_avg_open(&passing, registry, "passing", NULL) == 0);
    statreg_release(&passing.handle);
    require(statreg_publish(registry, snapshot, 0) == 0);
}

static void take_signals(void *context, size_t thread)
{
    (void)context, (void)thread;
    require(pthread_sigmask(SIG_UNBLOCK, &alarm_only, NULL) == 0);
    until_signal(stay_out_of_the_library);
    for (int i = 1; i < SIGNALS_EACH; i++)
        until_signal(i % 4 ? update : hold_the_locks);
}

TEST(a_timer_signal_neither_hangs_nor_loses_an_update)
{
    assert_ok(statreg_slot_get(registry, "hits", &slot));
    assert_ok(statreg_counter_open(&counter, registry, "hits", NULL));
    sigemptyset(&alarm_only);
    sigaddset(&alarm_only, SIGALRM);
    assert_ok(pthread_sigmask(SIG_BLOCK, &alarm_only, NULL));
    assert_ok(sigaction(SIGALRM, &(struct sigaction){.sa_handler = handle_alarm}, NULL));

    for (int i = 0; i < THREADS; i++)
        run_threads(1, take_signals, NULL, NULL);
    publish(0);
    assert_flat("hits", THREADS * SIGNALS_EACH + own_adds);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(a_timer_signal_neither_hangs_nor_loses_an_update),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/*
 * The report at exit. It is a destructor that runs late, so it includes what the program's own exit
 * handlers count, and those may still stop the reporter. Every wait has a deadline, since exit may
 * be called from a signal handler that interrupted the holder of any lock.
 */
#include "reporter/exit.h"

#include <unistd.h>

#include "os/fork.h"
#include "reporter/reporter.h"
#include "reporter/wait.h"

enum {
    EXIT_PATIENCE_MS = 3000
};

static pthread_mutex_t exit_reporters_lock = PTHREAD_MUTEX_INITIALIZER;
static statreg_reporter *exit_reporters;
static pid_t exit_process; /* a child of vfork or clone runs no fork hooks */

static void forget_all(void)
{
    pthread_mutex_init(&exit_reporters_lock, NULL);
    exit_reporters = NULL;
}

__attribute__((constructor(101))) static void watch_forks_for_exit(void)
{
    static const struct srg_fork_hooks hooks = {.in_child = forget_all};
    srg_on_fork(SRG_FORK_REPORTERS, &hooks);
}

static void forget_reporter(statreg_reporter *reporter)
{
    pthread_mutex_lock(&exit_reporters_lock);
    statreg_reporter **link = &exit_reporters;
    while (*link && *link != reporter)
        link = &(*link)->next_at_exit;
    if (*link)
        *link = reporter->next_at_exit;
    pthread_mutex_unlock(&exit_reporters_lock);
}

void srg_report_at_exit(statreg_reporter *reporter)
{
    watch_forks_for_exit();
    pthread_mutex_lock(&exit_reporters_lock);
    __atomic_store_n(&exit_process, getpid(), __ATOMIC_RELAXED);
    reporter->before_stop = forget_reporter;
    reporter->next_at_exit = exit_reporters;
    exit_reporters = reporter;
    pthread_mutex_unlock(&exit_reporters_lock);
}

static bool lock_before(pthread_mutex_t *lock, uint64_t deadline_ms)
{
    while (pthread_mutex_trylock(lock) != 0)
        if (!srg_nap_before(deadline_ms))
            return false;
    return true;
}

__attribute__((destructor(101))) static void report_at_exit(void)
{
    if (__atomic_load_n(&exit_process, __ATOMIC_RELAXED) != getpid())
        return;
    uint64_t deadline_ms = srg_monotonic_ms() + EXIT_PATIENCE_MS;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (lock_before(&exit_reporters_lock, deadline_ms)) {
        /* All are asked before any is waited for, so one that is stuck costs the others nothing. */
        for (statreg_reporter *each = exit_reporters; each; each = each->next_at_exit) {
            if (lock_before(&each->lock, deadline_ms)) {
                each->phase = SRG_EXITING;
                each->flushes_asked++;
                pthread_cond_broadcast(&each->changed);
                pthread_mutex_unlock(&each->lock);
            }
        }
        for (statreg_reporter *each = exit_reporters; each; each = each->next_at_exit) {
            if (lock_before(&each->lock, deadline_ms)) {
                srg_wait_for_flush(each, each->flushes_asked, deadline_ms);
                pthread_mutex_unlock(&each->lock);
            }
        }
        pthread_mutex_unlock(&exit_reporters_lock);
    }
    pthread_setcancelstate(cancel_state, NULL);
}

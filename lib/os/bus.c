#include "os/bus.h"

#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "os/fork.h"
#include "os/memory.h"

static __thread struct srg_bus_guard *own_guard;

/* The handler is there only while some thread has a guard. */
static pthread_mutex_t bus_lock = PTHREAD_MUTEX_INITIALIZER;
static size_t bus_guards;
static struct sigaction host_bus_action;

static void pass_on(int signal, siginfo_t *info, void *context)
{
    if (host_bus_action.sa_handler == SIG_DFL ||
        (host_bus_action.sa_handler == SIG_IGN && info->si_code > 0)) {
        sigaction(SIGBUS, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        (void)raise(SIGBUS);
    } else if (host_bus_action.sa_handler != SIG_IGN && host_bus_action.sa_flags & SA_SIGINFO) {
        host_bus_action.sa_sigaction(signal, info, context);
    } else if (host_bus_action.sa_handler != SIG_IGN) {
        host_bus_action.sa_handler(signal);
    }
}

/* All the range goes at once: page by page, a long file would run out of mappings. */
static void on_bus_error(int signal, siginfo_t *info, void *context)
{
    SRG_KEEP_ERRNO;
    struct srg_bus_guard *guard = own_guard;
    if (guard && info->si_code > 0 &&
        (uintptr_t)info->si_addr - (uintptr_t)guard->start < guard->size &&
        mmap((void *)guard->start, guard->size, PROT_READ,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0) != MAP_FAILED)
        guard->tripped = 1;
    else
        pass_on(signal, info, context);
}

static bool mask_bus_errors(int how)
{
    sigset_t set, old;
    sigemptyset(&set);
    sigaddset(&set, SIGBUS);
    pthread_sigmask(how, &set, &old);
    return sigismember(&old, SIGBUS);
}

void srg_bus_guard_begin(struct srg_bus_guard *guard, const void *start, size_t size)
{
    guard->start = start;
    guard->size = size;
    pthread_mutex_lock(&bus_lock);
    if (bus_guards++ == 0)
        sigaction(
            SIGBUS,
            &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO | SA_ONSTACK},
            &host_bus_action);
    pthread_mutex_unlock(&bus_lock);
    own_guard = guard;
    guard->was_blocked = mask_bus_errors(SIG_UNBLOCK);
}

void srg_bus_guard_end(struct srg_bus_guard *guard)
{
    if (guard->was_blocked)
        mask_bus_errors(SIG_BLOCK);
    own_guard = NULL;
    pthread_mutex_lock(&bus_lock);
    if (--bus_guards == 0)
        sigaction(SIGBUS, &host_bus_action, NULL);
    pthread_mutex_unlock(&bus_lock);
}

static void bus_before_fork(void)
{
    pthread_mutex_lock(&bus_lock);
}

static void bus_in_parent(void)
{
    pthread_mutex_unlock(&bus_lock);
}

static void bus_in_child(void)
{
    if (bus_guards && !own_guard)
        sigaction(SIGBUS, &host_bus_action, NULL);
    bus_guards = own_guard != NULL;
    pthread_mutex_unlock(&bus_lock);
}

__attribute__((constructor(101))) static void watch_forks_for_bus(void)
{
    static const struct srg_fork_hooks hooks = {bus_before_fork, bus_in_parent, bus_in_child};
    srg_on_fork(SRG_FORK_BUS_GUARDS, &hooks);
}

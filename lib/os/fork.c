#include "os/fork.h"

#include <pthread.h>

static const struct srg_fork_hooks *hooks_by_rank[SRG_FORK_RANKS];
static uint64_t depth;

/* A bit for each rank whose `before` this thread's fork has run, and which it must undo. */
static __thread unsigned prepared __attribute__((tls_model("initial-exec")));

static const struct srg_fork_hooks *hooks_of(int rank)
{
    return __atomic_load_n(&hooks_by_rank[rank], __ATOMIC_RELAXED);
}

static void before(void)
{
    prepared = 0;
    for (int rank = 0; rank < SRG_FORK_RANKS; rank++) {
        if (hooks_of(rank)) {
            if (hooks_of(rank)->before)
                hooks_of(rank)->before();
            prepared |= 1U << rank;
        }
    }
}

static void in_parent(void)
{
    for (int rank = SRG_FORK_RANKS - 1; rank >= 0; rank--)
        if (prepared & 1U << rank && hooks_of(rank)->in_parent)
            hooks_of(rank)->in_parent();
}

static void in_child(void)
{
    __atomic_fetch_add(&depth, 1, __ATOMIC_RELAXED);
    for (int rank = SRG_FORK_RANKS - 1; rank >= 0; rank--)
        if (prepared & 1U << rank)
            hooks_of(rank)->in_child();
}

static void add_handlers(void)
{
    pthread_atfork(before, in_parent, in_child);
}

static void watch_forks(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, add_handlers);
}

void srg_on_fork(enum srg_fork_rank rank, const struct srg_fork_hooks *hooks)
{
    watch_forks();
    if (!hooks_of((int)rank))
        __atomic_store_n(&hooks_by_rank[rank], hooks, __ATOMIC_RELAXED);
}

uint64_t srg_fork_depth(void)
{
    watch_forks();
    return __atomic_load_n(&depth, __ATOMIC_RELAXED);
}

#include "os/fork.h"

#include <pthread.h>

static const struct srg_fork_hooks *hooks_by_rank[SRG_FORK_RANKS];
static uint64_t fork_depth;

/* A bit for each rank whose `before` this thread's fork has run, and which it must undo. */
static __thread unsigned prepared_ranks;

static const struct srg_fork_hooks *hooks_of(int rank)
{
    return __atomic_load_n(&hooks_by_rank[rank], __ATOMIC_RELAXED);
}

static void run_hooks_before(void)
{
    prepared_ranks = 0;
    for (int rank = 0; rank < SRG_FORK_RANKS; rank++) {
        if (hooks_of(rank)) {
            if (hooks_of(rank)->before)
                hooks_of(rank)->before();
            prepared_ranks |= 1U << rank;
        }
    }
}

static void run_hooks_in_parent(void)
{
    for (int rank = SRG_FORK_RANKS - 1; rank >= 0; rank--)
        if (prepared_ranks & 1U << rank && hooks_of(rank)->in_parent)
            hooks_of(rank)->in_parent();
}

static void run_hooks_in_child(void)
{
    __atomic_fetch_add(&fork_depth, 1, __ATOMIC_RELAXED);
    for (int rank = SRG_FORK_RANKS - 1; rank >= 0; rank--)
        if (prepared_ranks & 1U << rank)
            hooks_of(rank)->in_child();
}

static void add_handlers(void)
{
    pthread_atfork(run_hooks_before, run_hooks_in_parent, run_hooks_in_child);
}

static void watch_forks_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, add_handlers);
}

void srg_on_fork(enum srg_fork_rank rank, const struct srg_fork_hooks *hooks)
{
    watch_forks_once();
    if (!hooks_of((int)rank))
        __atomic_store_n(&hooks_by_rank[rank], hooks, __ATOMIC_RELAXED);
}

uint64_t srg_fork_depth(void)
{
    watch_forks_once();
    return __atomic_load_n(&fork_depth, __ATOMIC_RELAXED);
}

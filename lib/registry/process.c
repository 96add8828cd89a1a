#include "registry/process.h"
#include "registry/exemplars.h"

#include <pthread.h>
#include <statreg/live.h>
#include <string.h>

#include "base/error.h"
#include "lane/cut.h"
#include "lane/lane.h"
#include "live/card.h"
#include "live/file.h"
#include "os/fork.h"
#include "registry/live.h"

static pthread_mutex_t publish_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t keys_lock = PTHREAD_MUTEX_INITIALIZER;

/* Held while waiting for the publish lock, so that a publisher in a loop cannot starve others. */
static pthread_mutex_t turnstile = PTHREAD_MUTEX_INITIALIZER;

/*
 * A fork needs both locks, and a mutex is not fair. So a fork closes this gate first, and waits
 * only for those who are through it. That stops the churn of keys too, which would otherwise take
 * the processors and the keys lock from the publisher that the fork waits for.
 */
static pthread_mutex_t fork_gate = PTHREAD_MUTEX_INITIALIZER;
static bool gate_closed;
static __thread bool holds_publish_lock;

static bool fork_waits(void)
{
    return __atomic_load_n(&gate_closed, __ATOMIC_RELAXED);
}

static void wait_for_fork(void)
{
    pthread_mutex_lock(&fork_gate);
    pthread_mutex_unlock(&fork_gate);
}

void srg_lock_publish(void)
{
    srg_start();
    srg_live_wake();
    pthread_mutex_lock(&turnstile);
    pthread_mutex_lock(&publish_lock);
    if (fork_waits()) {
        pthread_mutex_unlock(&publish_lock);
        wait_for_fork();
        pthread_mutex_lock(&publish_lock);
    }
    pthread_mutex_unlock(&turnstile);
    holds_publish_lock = true;
}

void srg_unlock_publish(void)
{
    holds_publish_lock = false;
    pthread_mutex_unlock(&publish_lock);
}

void srg_lock_keys(void)
{
    srg_start();
    srg_live_wake();
    if (fork_waits() && !holds_publish_lock)
        wait_for_fork();
    pthread_mutex_lock(&keys_lock);
}

bool srg_try_lock_keys(void)
{
    return pthread_mutex_trylock(&keys_lock) == 0;
}

void srg_unlock_keys(void)
{
    pthread_mutex_unlock(&keys_lock);
}

void srg_lock_both(void)
{
    srg_lock_publish();
    srg_lock_keys();
}

void srg_unlock_both(void)
{
    srg_unlock_keys();
    srg_unlock_publish();
}

static void collect_states(struct srg_state *const *states, size_t count)
{
    (void)srg_states_collect(states, count, 0);
}

static void forget_lanes_of_states(struct srg_state *const *states, size_t count)
{
    for (size_t i = 0; i < count; i++)
        srg_track_forget_lanes(&states[i]->track);
}

/* A child cannot have a copy of lanes that are shared and changing, so it gets their totals. */
static void registries_before_fork(void)
{
    pthread_mutex_lock(&fork_gate);
    __atomic_store_n(&gate_closed, true, __ATOMIC_RELAXED);
    pthread_mutex_lock(&publish_lock);
    pthread_mutex_lock(&keys_lock);
    if (srg_live) {
        SRG_KEEP_ERRORS;
        srg_each_state(collect_states);
        srg_cuts_before_fork();
        srg_blocks_before_fork();
        srg_lanes_before_fork();
        srg_live_before_fork();
    }
}

static void after_fork(void)
{
    __atomic_store_n(&gate_closed, false, __ATOMIC_RELAXED);
    srg_unlock_both();
    pthread_mutex_unlock(&fork_gate);
}

static void after_fork_in_parent(void)
{
    if (srg_live) {
        srg_live_in_parent();
        srg_lanes_in_parent();
        srg_blocks_in_parent();
    }
    after_fork();
}

static void count_discarded(statreg_registry *registry, uint64_t samples)
{
    srg_drop(registry, SRG_DROP_FORK, samples);
}

static void registries_in_child(void)
{
    if (srg_live)
        srg_live_in_child();
    srg_lanes_after_fork();
    srg_cuts_after_fork(count_discarded);
    srg_blocks_after_fork();
    srg_watches_after_fork();
    srg_exemplars_after_fork();
    if (srg_live) {
        srg_each_state(forget_lanes_of_states);
        srg_forget_retired_cards();
        srg_cards_forget_figures();
    }
    pthread_mutex_init(&turnstile, NULL); /* a vanished thread may have held it */
    after_fork();
}

static const struct srg_fork_hooks fork_hooks = {registries_before_fork, after_fork_in_parent,
                                                 registries_in_child};

static void start_process_once(void)
{
    srg_lanes_start();
    srg_cuts_start();
    srg_registry_init(statreg_global());
    srg_on_fork(SRG_FORK_REGISTRIES, &fork_hooks);
}

__attribute__((constructor(101))) void srg_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_process_once);
}

int statreg_live_status(void)
{
    srg_start();
    srg_live_wake();
    int state = srg_live_state();
    return state < 0 ? SRG_FAIL_WITH(state, "the live file could not be made or grown: %s",
                                     strerror(-state))
                     : state;
}

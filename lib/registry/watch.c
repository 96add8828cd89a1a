/*
 * The keys lock guards the lists here, and is let go around each callback. A watch stays in its
 * registry's list for as long as a run names it, so the publisher can always step to the next.
 */
#include "registry/watch.h"

#include <pthread.h>
#include <time.h>

#include "base/error.h"
#include "live/file.h"
#include "registry/registry.h"
#include "snapshot/kinds.h"

/* One thread's pass over a registry's watches. It lives on that thread's stack. */
struct run {
    struct run *next;
    pthread_t thread;
    statreg_watch *watch;
    bool must_destroy; /* the callback freed its own watch */
};

static struct run *runs;

static struct run *own_run(void)
{
    struct run *run = runs;
    while (run && !pthread_equal(run->thread, pthread_self()))
        run = run->next;
    return run;
}

static bool runs_elsewhere(const statreg_watch *watch, const struct run *own)
{
    for (const struct run *run = runs; run; run = run->next)
        if (run != own && run->watch == watch)
            return true;
    return false;
}

statreg_watch *srg_watch_add(statreg_registry *registry, enum statreg_kind kind, const char *name,
                             const struct statreg_options *options, statreg_watch pattern)
{
    if (!pattern.read && !pattern.read_real) {
        srg_fail(-EFAULT, "the callback is NULL");
        return NULL;
    }
    statreg_watch *watch = malloc(sizeof *watch);
    if ((watch ? srg_open_handle(&pattern.gauge.handle, registry, kind, name, options)
               : srg_no_memory()) != 0) {
        free(watch);
        return NULL;
    }
    *watch = pattern;
    struct srg_card *card = watch->gauge.handle.entry_->state->track.ledger.card;
    if (card) {
        __atomic_store_n(&card->called_ns, -1, __ATOMIC_RELAXED);
        __atomic_fetch_add(&srg_live->key_changes, 1, __ATOMIC_RELEASE);
    }
    srg_lock_keys();
    if ((watch->next = registry->watches))
        watch->next->link = &watch->next;
    *(watch->link = &registry->watches) = watch;
    __atomic_store_n(&registry->had_watches, true, __ATOMIC_RELAXED);
    srg_unlock_keys();
    return watch;
}

static void unlink_watch(statreg_watch *watch)
{
    if ((*watch->link = watch->next))
        watch->next->link = watch->link;
}

static void destroy(statreg_watch *watch)
{
    statreg_release(&watch->gauge.handle);
    free(watch);
}

void statreg_watch_free(statreg_watch *watch)
{
    if (!watch)
        return;
    srg_lock_keys();
    /* Its callback is running on several threads, and another is already waiting for this one. */
    if (watch->freed) {
        srg_unlock_keys();
        return;
    }
    watch->freed = true;
    struct run *own = own_run();
    /* Polls, because a condition variable's waiters would not survive a fork. */
    while (runs_elsewhere(watch, own)) {
        srg_unlock_keys();
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        srg_lock_keys();
    }
    bool inside = own && own->watch == watch;
    if (inside)
        own->must_destroy = true;
    else
        unlink_watch(watch);
    srg_unlock_keys();
    if (!inside)
        destroy(watch);
}

static statreg_watch *first_alive(statreg_watch *watch)
{
    while (watch && watch->freed)
        watch = watch->next;
    return watch;
}

void srg_watches_run(statreg_registry *registry, bool skip_gauges)
{
    if (!__atomic_load_n(&registry->had_watches, __ATOMIC_RELAXED))
        return;
    /* A thread cancelled in a callback would leave its run, and so its dead stack, in the list. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    srg_lock_keys();
    struct run run = {runs, pthread_self(), own_run() ? NULL : first_alive(registry->watches),
                      false};
    runs = &run;
    for (statreg_watch *watch; (watch = run.watch);) {
        srg_unlock_keys();
        if (!skip_gauges || !srg_kinds[srg_entry_kind(watch->gauge.handle.entry_)].is_gauge)
            watch->set_gauge(watch);
        srg_lock_keys();
        run.watch = first_alive(watch->next);
        if (run.must_destroy) {
            run.must_destroy = false;
            unlink_watch(watch);
            srg_unlock_keys();
            destroy(watch);
            srg_lock_keys();
        }
    }
    struct run **link = &runs;
    while (*link != &run)
        link = &(*link)->next;
    *link = run.next;
    srg_unlock_keys();
    pthread_setcancelstate(cancel_state, NULL);
}

void srg_watches_free(statreg_registry *registry)
{
    for (statreg_watch *watch = registry->watches, *next; watch; watch = next) {
        next = watch->next;
        free(watch);
    }
}

void srg_watches_after_fork(void)
{
    if ((runs = own_run()))
        runs->next = NULL;
}

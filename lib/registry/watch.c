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

static struct run *watch_runs;
static uint64_t watch_fork_count; /* changes only in a new child */

static struct run *own_run(void)
{
    struct run *run = watch_runs;
    while (run && !pthread_equal(run->thread, pthread_self()))
        run = run->next;
    return run;
}

static bool runs_elsewhere(const statreg_watch *watch, const struct run *own)
{
    for (const struct run *run = watch_runs; run; run = run->next)
        if (run != own && run->watch == watch)
            return true;
    return false;
}

static void destroy_watch(statreg_watch *watch)
{
    statreg_release(&watch->handle);
    free(watch);
}

static statreg_watch *process_watch_of(const statreg_registry *registry,
                                       const struct statreg_entry *entry)
{
    statreg_watch *watch = registry->watches;
    while (watch && !(watch->of_process && watch->handle.entry_ == entry))
        watch = watch->next;
    return watch;
}

/* Keeps a gauge out of the live file until its next call. */
static void hide_gauge(const struct statreg_entry *entry)
{
    struct srg_card *card =
        srg_entry_kind(entry) == STATREG_COUNTER ? NULL : entry->state->track.ledger.card;
    if (card) {
        __atomic_store_n(&card->called_ns, -1, __ATOMIC_RELAXED);
        __atomic_fetch_add(&srg_live->key_changes, 1, __ATOMIC_RELEASE);
    }
}

static void link_watch(statreg_registry *registry, statreg_watch *watch)
{
    hide_gauge(watch->handle.entry_);
    watch->forks = watch_fork_count;
    if ((watch->next = registry->watches))
        watch->next->link = &watch->next;
    *(watch->link = &registry->watches) = watch;
    __atomic_store_n(&registry->had_watches, true, __ATOMIC_RELAXED);
}

statreg_watch *srg_watch_add(statreg_registry *registry, enum statreg_kind kind, const char *name,
                             const struct statreg_options *options, statreg_watch pattern)
{
    statreg_watch *watch = malloc(sizeof *watch);
    if ((watch ? srg_open_handle(&pattern.handle, registry, kind, name, options)
               : srg_no_memory()) != 0) {
        free(watch);
        return NULL;
    }
    *watch = pattern;
    srg_lock_keys();
    statreg_watch *earlier =
        watch->of_process ? process_watch_of(registry, watch->handle.entry_) : NULL;
    if (!earlier)
        link_watch(registry, watch);
    srg_unlock_keys();
    if (!earlier)
        return watch;
    destroy_watch(watch);
    return earlier;
}

static void forget_parents_total(statreg_watch *watch)
{
    srg_lock_both();
    if (watch->forks != watch_fork_count) {
        srg_counter_clear(watch->handle.entry_);
        watch->total = 0;
        watch->forks = watch_fork_count;
    }
    srg_unlock_both();
}

/*
 * Readings that overlap have no order, so a lower one could pass for a restart. One counts only if
 * no other did while it was made. A thread that loses twice has lost to a reading that began after
 * its first, and so has all that this publish must show.
 */
void srg_watch_count(statreg_watch *watch)
{
    const struct statreg_entry *entry = watch->handle.entry_;
    srg_lock_keys();
    bool inherited = watch->of_process && watch->forks != watch_fork_count, counted = false;
    uint64_t readings = watch->readings;
    srg_unlock_keys();
    if (inherited)
        forget_parents_total(watch);

    int64_t total;
    for (int turn = 0; turn < 2 && !counted && watch->measure(watch, &total) && total >= 0;
         turn++) {
        srg_lock_keys();
        if ((counted = watch->readings == readings)) {
            srg_block_add(entry->block, entry->position,
                          (uint64_t)(total < watch->total ? total : total - watch->total));
            watch->total = total;
            watch->readings++;
        }
        readings = watch->readings;
        srg_unlock_keys();
    }
}

static void unlink_watch(statreg_watch *watch)
{
    if ((*watch->link = watch->next))
        watch->next->link = watch->link;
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
        destroy_watch(watch);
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
    struct run run = {watch_runs, pthread_self(), own_run() ? NULL : first_alive(registry->watches),
                      false};
    watch_runs = &run;
    for (statreg_watch *watch; (watch = run.watch);) {
        srg_unlock_keys();
        if (!skip_gauges || !srg_kinds[srg_entry_kind(watch->handle.entry_)].is_gauge)
            watch->update(watch);
        srg_lock_keys();
        run.watch = first_alive(watch->next);
        if (run.must_destroy) {
            run.must_destroy = false;
            unlink_watch(watch);
            srg_unlock_keys();
            destroy_watch(watch);
            srg_lock_keys();
        }
    }
    struct run **link = &watch_runs;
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
    watch_fork_count++;
    for (const statreg_watch *watch = statreg_global()->watches; watch; watch = watch->next)
        if (watch->of_process)
            hide_gauge(watch->handle.entry_);
    if ((watch_runs = own_run()))
        watch_runs->next = NULL;
}

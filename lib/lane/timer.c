#include "lane/timer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "live/heap.h"

_Static_assert(sizeof(struct srg_timer) == sizeof(struct statreg_timer_), "they are one");

static struct srg_timer *all_timers;

struct srg_timer *srg_timer_new(statreg_registry *registry, size_t extra)
{
    size_t size = roundup(sizeof(struct srg_timer) + extra, (size_t)SRG_CACHE_LINE);
    struct srg_timer *timer = srg_live_alloc(size);
    if (!timer && !(timer = aligned_alloc(SRG_CACHE_LINE, size)))
        return NULL;
    memset(timer, 0, size);
    timer->cell.annex = &timer->annex;
    timer->annex.registry = registry;
    if (!srg_live_holds(timer))
        timer->older = __atomic_exchange_n(&all_timers, timer, __ATOMIC_RELAXED);
    return timer;
}

void srg_timer_install(struct srg_timer *timer, size_t position)
{
    struct srg_lane *lane = srg_this_thread()->lane;
    uint64_t *word = srg_own_word(position);
    timer->position = position;
    timer->sibling = lane->timers;
    /* Release, twice: pairs with the loads of a publisher, and of a reader in another process. */
    __atomic_store_n(&lane->timers, timer, __ATOMIC_RELEASE);
    if (word)
        __atomic_store_n(word, (uint64_t)timer, __ATOMIC_RELEASE);
}

void srg_timers_adopt(struct srg_timer *timers)
{
    for (struct srg_timer *timer = timers, *next; timer; timer = next) {
        next = timer->sibling;
        srg_timer_install(timer, timer->position);
    }
}

void srg_timer_claim(struct srg_timer *timer)
{
    uint64_t mixed = srg_timer_has_samples(timer) ? SRG_MANY_SOURCES : 0;
    __atomic_store_n(&timer->source, srg_this_source() | mixed, __ATOMIC_RELAXED);
}

void srg_timer_mark_parallel(struct srg_timer *timer)
{
    if (srg_timer_source(timer) != SRG_MANY_SOURCES)
        __atomic_fetch_or(&timer->source, SRG_MANY_SOURCES, __ATOMIC_RELAXED);
}

uint64_t srg_timer_source(const struct srg_timer *timer)
{
    return MIN(__atomic_load_n(&timer->source, __ATOMIC_RELAXED), SRG_MANY_SOURCES);
}

uint64_t srg_timer_take_source(struct srg_timer *timer)
{
    uint64_t source = srg_timer_source(timer);
    if (source == SRG_MANY_SOURCES)
        __atomic_fetch_and(&timer->source, ~SRG_MANY_SOURCES, __ATOMIC_RELAXED);
    return source;
}

void srg_timers_after_fork(void)
{
    const struct srg_thread *thread = srg_this_thread();
    /* The fork has collected their samples. */
    for (struct srg_timer *timer = thread->inherited_root ? thread->inherited_timers : NULL; timer;
         timer = timer->sibling)
        timer->cell.state = 0;
    for (const struct srg_lane *lane = srg_first_lane(); lane; lane = lane->next) {
        for (struct srg_timer *timer = lane->timers; timer; timer = timer->sibling) {
            if (timer->opened && lane != thread->lane)
                timer->opened = 0;
            /* A credit stands only while the sample that it will be taken off can still come. */
            if (timer->credited && !timer->opened && !srg_timer_has_samples(timer))
                timer->credited = 0;
        }
    }
}

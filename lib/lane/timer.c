#include "lane/timer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

_Static_assert(sizeof(struct srg_timer) == sizeof(struct statreg_timer_), "they are one");

static struct srg_timer *all_timers;

struct srg_timer *srg_timer_new(statreg_registry *registry, size_t extra)
{
    size_t size = roundup(sizeof(struct srg_timer) + extra, (size_t)SRG_CACHE_LINE);
    struct srg_timer *timer = aligned_alloc(SRG_CACHE_LINE, size);
    if (!timer)
        return NULL;
    memset(timer, 0, size);
    timer->cell.carries = &timer->annex.carries;
    timer->annex.registry = registry;
    timer->lane = srg_this_thread()->lane;
    /* Release: a fork may copy the list between any two steps. */
    while (!__atomic_compare_exchange_n(&all_timers, &timer->next, timer, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    return timer;
}

void srg_timer_claim(struct srg_timer *timer)
{
    uint64_t mixed = srg_timer_has_samples(timer) ? SRG_MANY_SOURCES : 0;
    __atomic_store_n(&timer->source, srg_this_source() | mixed, __ATOMIC_RELAXED);
}

uint64_t srg_timer_take_source(struct srg_timer *timer)
{
    uint64_t source = __atomic_load_n(&timer->source, __ATOMIC_RELAXED);
    if (!(source & SRG_MANY_SOURCES))
        return source;
    __atomic_fetch_and(&timer->source, ~SRG_MANY_SOURCES, __ATOMIC_RELAXED);
    return SRG_MANY_SOURCES;
}

void srg_timers_after_fork(void)
{
    for (struct srg_timer *timer = all_timers; timer; timer = timer->next) {
        if (timer->opened && timer->lane != srg_this_thread()->lane)
            timer->opened = 0;
        /* A credit stands only while the sample that it will be taken off can still come. */
        if (timer->credited && !timer->opened && !srg_timer_has_samples(timer))
            timer->credited = 0;
    }
}

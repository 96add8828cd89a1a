#include "trace/ring.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/tsan.h"

static struct srg_ring *newest;

struct srg_ring *srg_newest_ring(void)
{
    /* Acquire: pairs with the push in srg_ring_new. */
    return __atomic_load_n(&newest, __ATOMIC_ACQUIRE);
}

struct srg_ring *srg_ring_new(size_t size)
{
    struct srg_ring *ring = calloc(1, sizeof *ring + size * sizeof *ring->events);
    if (!ring)
        return NULL;
    ring->size = size;
    struct srg_ring *older;
    /* Release: pairs with srg_newest_ring. */
    do {
        ring->older = older = srg_newest_ring();
        ring->number = older ? older->number + 1 : 0;
    } while (!__atomic_compare_exchange_n(&newest, &older, ring, true, __ATOMIC_RELEASE,
                                          __ATOMIC_RELAXED));
    return ring;
}

/* The number of the oldest event that the first `count` have left in the ring. */
static uint64_t oldest_after(const struct srg_ring *ring, uint64_t count)
{
    return count - MIN(count, ring->size);
}

size_t srg_ring_copy(const struct srg_ring *ring, uint64_t first, uint64_t end,
                     struct statreg_event *out)
{
    first = MAX(first, oldest_after(ring, end));
    for (uint64_t n = first; n < end; n++) {
        const struct statreg_event *from = &ring->events[n & (ring->size - 1)];
#define LOAD(member) out[n - first].member = __atomic_load_n(&from->member, __ATOMIC_ACQUIRE);
        SRG_EVENT_MEMBERS(LOAD)
        /* Each name was handed over once, when it was copied, so that a writer pays nothing. */
        SRG_TAKE_OVER(out[n - first].name);
        SRG_TAKE_OVER(out[n - first].track);
    }
    uint64_t whole = oldest_after(ring, __atomic_load_n(&ring->begun, __ATOMIC_RELAXED));
    whole = MIN(MAX(whole, first), end);
    if (whole > first)
        memmove(out, &out[whole - first], (end - whole) * sizeof *out);
    return end - whole;
}

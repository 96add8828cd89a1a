#include "trace/ring.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "live/file.h"
#include "os/fork.h"
#include "trace/hold.h"

static struct srg_ring *newest_ring;
static size_t ring_count, lost_rings;

/* Rings in the live file are the parent's. Their numbers are not used again. */
static void rings_in_child(void)
{
    if (srg_live) {
        lost_rings = __atomic_load_n(&ring_count, __ATOMIC_RELAXED);
        newest_ring = NULL;
    }
    srg_holds_in_child();
}

__attribute__((constructor(101))) static void watch_forks_for_rings(void)
{
    static const struct srg_fork_hooks hooks = {.in_child = rings_in_child};
    srg_on_fork(SRG_FORK_RINGS, &hooks);
}

struct srg_ring *srg_newest_ring(void)
{
    /* Acquire: pairs with the push in srg_ring_new. */
    return __atomic_load_n(&newest_ring, __ATOMIC_ACQUIRE);
}

struct srg_ring *srg_ring_new(size_t size)
{
    size_t bytes = sizeof(struct srg_ring) + size * sizeof(struct statreg_event);
    struct srg_ring *ring = srg_live_take(bytes);
    if (!ring && !(ring = calloc(1, bytes)))
        return NULL;
    ring->size = size;
    __atomic_fetch_add(&ring_count, 1, __ATOMIC_RELAXED);
    if (srg_live)
        srg_live_list(&srg_live->rings, &ring->link);
    struct srg_ring *older;
    /* Release: pairs with srg_newest_ring. */
    do {
        ring->older = older = srg_newest_ring();
        ring->number = older ? older->number + 1 : lost_rings;
    } while (!__atomic_compare_exchange_n(&newest_ring, &older, ring, true, __ATOMIC_RELEASE,
                                          __ATOMIC_RELAXED));
    return ring;
}

/* The number of the oldest event that the first `count` have left in the ring. */
static uint64_t oldest_after(uint64_t size, uint64_t count)
{
    return count - MIN(count, size);
}

size_t srg_ring_copy(const struct srg_ring *ring, uint64_t size, uint64_t first, uint64_t end,
                     struct statreg_event *out)
{
    first = MAX(first, oldest_after(size, end));
    for (uint64_t n = first; n < end; n++)
        srg_load_event(&out[n - first], &ring->events[n & (size - 1)]);
    uint64_t whole = oldest_after(size, __atomic_load_n(&ring->begun, __ATOMIC_RELAXED));
    whole = MIN(MAX(whole, first), end);
    while (whole < end && out[whole - first].type == SRG_ARGUMENT)
        whole++;
    if (whole > first)
        memmove(out, &out[whole - first], (end - whole) * sizeof *out);
    return end - whole;
}

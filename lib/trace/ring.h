/*
 * A lane's ring of events: one writer, who never waits, and any number of captures.
 *
 *     writer of event n                    capture
 *     W1  begun = n + 1                    C1  end = finished
 *     W2  store the event's words          C2  load the words of events before `end`
 *     W3  finished = n + 1                 C3  discard those before begun - size
 *
 * W2 releases and C2 acquires. So a capture that loaded any word of a later event also sees that
 * event's W1 at C3, and discards the event that it overwrote. What it keeps is whole.
 */
#ifndef SRG_TRACE_RING_H
#define SRG_TRACE_RING_H

#include <statreg/trace.h>

#include "live/format.h"

/* Copied one by one, so that a writer's event goes from registers to the ring. */
#define SRG_EVENT_MEMBERS(X) X(type) X(thread) X(time_ns) X(duration_ns) X(id) X(name) X(track)

/* Rings, like lanes, are never freed. */
struct srg_ring {
    struct srg_live_link link;
    uint64_t begun, finished;
    uint64_t size;
    uint64_t last_id; /* the writer's own */
    struct srg_ring *older;
    size_t number; /* how many are older */
    struct statreg_event events[];
};

/* NULL if out of memory. */
struct srg_ring *srg_ring_new(size_t size);
struct srg_ring *srg_newest_ring(void);

static inline void srg_store_event(struct statreg_event *to, const struct statreg_event *from)
{
#define STORE_EVENT_MEMBER(member) __atomic_store_n(&to->member, from->member, __ATOMIC_RELEASE);
    SRG_EVENT_MEMBERS(STORE_EVENT_MEMBER)
#undef STORE_EVENT_MEMBER
}

static inline void srg_load_event(struct statreg_event *to, const struct statreg_event *from)
{
#define LOAD_EVENT_MEMBER(member) to->member = __atomic_load_n(&from->member, __ATOMIC_ACQUIRE);
    SRG_EVENT_MEMBERS(LOAD_EVENT_MEMBER)
#undef LOAD_EVENT_MEMBER
}

/* An event and its arguments finish together, and the event is the first to be overwritten. */
static inline void srg_ring_put(struct srg_ring *ring, const struct statreg_event *entries,
                                size_t count)
{
    uint64_t n = __atomic_load_n(&ring->finished, __ATOMIC_RELAXED), mask = ring->size - 1;
    __atomic_store_n(&ring->begun, n + count, __ATOMIC_RELAXED);
    for (size_t i = 0; i < count; i++)
        srg_store_event(&ring->events[(n + i) & mask], &entries[i]);
    /* Release: pairs with C1. */
    __atomic_store_n(&ring->finished, n + count, __ATOMIC_RELEASE);
}

/* C1. */
static inline uint64_t srg_ring_end(const struct srg_ring *ring)
{
    return __atomic_load_n(&ring->finished, __ATOMIC_ACQUIRE);
}

/*
 * Copies what is left of events `first` to `end` - 1, and returns how many that is. `out` has room
 * for all of them or for `size`, which is the ring's, whichever is less.
 */
size_t srg_ring_copy(const struct srg_ring *ring, uint64_t size, uint64_t first, uint64_t end,
                     struct statreg_event *out);

#endif

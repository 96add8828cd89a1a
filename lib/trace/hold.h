/*
 * A hold keeps a span that has not ended, and its arguments, where a capture finds them. Only its
 * lane's thread fills it, and any thread may release or copy it.
 *
 * Its version is odd while it is in use, and its entries change only while that is even. They are
 * stored with release and loaded with acquire, so a copy between two equal odd versions is whole.
 */
#ifndef SRG_TRACE_HOLD_H
#define SRG_TRACE_HOLD_H

#include "live/format.h"
#include "trace/arguments.h"

/* Holds, like rings, are never freed. */
struct srg_hold {
    struct srg_live_link link;
    uint64_t version;
    const void *owner; /* NULL for a scope */
    struct srg_entries entries;

    /* The writing process's own. */
    struct srg_hold *sibling; /* the lane's next */
    size_t number;
};

/* How many numbers have been given out, and the hold that has one, or NULL. */
size_t srg_hold_count(void);
const struct srg_hold *srg_hold_at(size_t number);

/* False if it is not in use, or has changed meanwhile. */
bool srg_hold_copy(const struct srg_hold *hold, struct srg_entries *entries);

/*
 * Puts a pipeline's call in every capture, until any thread releases it or all of its owner's. A
 * dropped call is never released, so a lane that has no more room gives up its oldest.
 * Gives a ticket, or 0 without memory.
 */
uint64_t srg_hold_span(const void *owner, struct statreg_event span,
                       const struct statreg_argument *arguments, size_t count);
/* The same for a scope, which always ends. It gives 0 if the lane has no more room. */
uint64_t srg_hold_scope(struct srg_entries *entries);

/*
 * Releasing 0, or any ticket twice, does nothing. Release a span before recording it, or a capture
 * may have it twice.
 */
void srg_release_span(uint64_t ticket);
void srg_release_spans_of(const void *owner);

/* In a forked child, where only the forking thread's scopes will ever end. */
void srg_holds_in_child(void);

#endif

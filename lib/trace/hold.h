/*
 * A hold keeps a span that has not ended, or an open scope's arguments, out of reach of the ring's
 * overwriting. Only its lane's thread fills it, and any thread may release or copy it.
 *
 * Its version is odd while it is in use, and its entries change only while that is even. They are
 * stored with release and loaded with acquire, so a copy between two equal odd versions is whole.
 */
#ifndef SRG_TRACE_HOLD_H
#define SRG_TRACE_HOLD_H

#include <statreg/scope.h>

#include "live/format.h"
#include "trace/arguments.h"

/* Holds, like rings, are never freed. */
struct srg_hold {
    struct srg_live_link link;
    uint64_t version;
    const struct statreg_node_ *scope; /* NULL for a span that is no scope */
    struct srg_entries entries;

    /* The writing process's own. */
    const void *owner;
    struct srg_hold *sibling; /* the lane's next */
    size_t number;
};

/* How many numbers have been given out, and the hold that has one, or NULL. */
size_t srg_hold_count(void);
const struct srg_hold *srg_hold_at(size_t number);

/* False if it is not in use, or has changed meanwhile. */
bool srg_hold_copy(const struct srg_hold *hold, struct srg_entries *entries, bool *of_scope);

/* Releases the hold of this thread's scope that began at `start`, and gives its entries. */
bool srg_take_scope_entries(const struct statreg_node_ *scope, uint64_t start,
                            struct srg_entries *entries);

/* In a forked child, where the parent's spans will never end. */
void srg_holds_in_child(void);

#endif

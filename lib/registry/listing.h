/*
 * A catalog of a registry's keys, with what a publisher needs to reach their figures. A publish
 * walks this and never the hash table, where it could miss or repeat keys while the table grows.
 */
#ifndef SRG_LISTING_H
#define SRG_LISTING_H

#include "registry/entry.h"
#include "snapshot/catalog.h"

struct srg_listing {
    struct srg_catalog catalog;
    struct srg_state **states; /* one for each of a snapshot's records */
    uint64_t *shown;           /* a bit for each of its values that belongs to a listed counter */
};

/* Has room for that many keys, states among them, and values. NULL if out of memory. */
struct srg_listing *srg_listing_new(size_t key_room, size_t state_room, size_t value_count);
/* An empty one with room for all that `model` holds. */
struct srg_listing *srg_listing_like(const struct srg_listing *model);
/* In the order of the keys. */
void srg_listing_append(struct srg_listing *listing, struct statreg_entry *entry);
/* Takes over a reference to `listing`, which may be NULL, and drops the one that was held. */
void srg_listing_replace(struct srg_listing **holder, struct srg_listing *listing);

static inline size_t srg_listed_keys(const struct srg_listing *listing)
{
    return listing ? listing->catalog.count : 0;
}

static inline size_t srg_listed_states(const struct srg_listing *listing)
{
    return listing ? listing->catalog.record_count : 0;
}

static inline struct statreg_entry *srg_listed_entry(const struct srg_listing *listing,
                                                     size_t index)
{
    return srg_key_entry(listing->catalog.keys[index]);
}

#endif

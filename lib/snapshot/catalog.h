/*
 * An immutable list of entries in key order. A registry, its readers and their snapshots share one
 * for as long as no key comes or goes, so a publish copies no key and touches no counter's entry.
 */
#ifndef SRG_CATALOG_H
#define SRG_CATALOG_H

#include "registry/entry.h"

/* In `places`: the rest of the word is an index into `states`. */
#define SRG_HAS_STATE (UINT32_C(1) << 31)

/* Starts something that is worked out from a catalog's keys, and is freed with the catalog. */
struct srg_attachment {
    void (*destroy)(struct srg_attachment *attachment);
};

struct srg_catalog {
    uint32_t references;
    struct srg_attachment *attachment; /* the Prometheus page; set at most once */
    size_t count, state_count;
    uint32_t *places;          /* of each counter in a snapshot's values */
    size_t place_count;        /* whole blocks */
    uint64_t *shown;           /* a bit for each place that one of these entries has */
    struct srg_state **states; /* for publishers, and only while no entry has been removed */
    struct statreg_entry *entries[];
};

/*
 * A catalog is built by appending up to `room` entries in order, of which at most `state_room`
 * are not counters, and the rest have places below `place_count`. NULL if out of memory.
 */
struct srg_catalog *srg_catalog_new(size_t room, size_t state_room, size_t place_count);
void srg_catalog_append(struct srg_catalog *catalog, struct statreg_entry *entry);

/* Makes *holder refer to `catalog` instead of what it held. Either may be NULL. */
void srg_catalog_share(struct srg_catalog **holder, struct srg_catalog *catalog);
/* The same, but takes over the reference that srg_catalog_new gave. */
void srg_catalog_replace(struct srg_catalog **holder, struct srg_catalog *catalog);

static inline size_t srg_catalog_count(const struct srg_catalog *catalog)
{
    return catalog ? catalog->count : 0;
}

/* NULL until one is attached. */
struct srg_attachment *srg_catalog_attachment(const struct srg_catalog *catalog);
/* Takes `offer` over. Returns the one that stays, which is another thread's if that came first. */
struct srg_attachment *srg_catalog_attach(struct srg_catalog *catalog,
                                          struct srg_attachment *offer);

/* The index of the first `length` bytes of `key`, or SIZE_MAX. */
size_t srg_catalog_search(const struct srg_catalog *catalog, const char *key, size_t length);

#endif

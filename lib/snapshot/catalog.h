/*
 * An immutable list of keys in order. A registry, its readers and their snapshots share one for as
 * long as no key comes or goes, so a publish copies no key and touches no counter's key.
 */
#ifndef SRG_CATALOG_H
#define SRG_CATALOG_H

#include "snapshot/key.h"

/* Starts something that is worked out from a catalog's keys, and is freed with the catalog. */
struct srg_attachment {
    void (*destroy)(struct srg_attachment *attachment);
};

struct srg_catalog {
    uint32_t references;
    struct srg_attachment *attachment; /* the Prometheus page; set at most once */
    size_t count;
    struct srg_key **keys;
    uint32_t *indexes; /* of each counter in a snapshot's values, and other stat in its records */
    size_t value_count, record_count;
};

/*
 * A catalog is built by appending up to `room` keys in order. It starts a zeroed block of `size`
 * bytes, a multiple of 8, whose rest is the caller's. NULL if out of memory.
 */
struct srg_catalog *srg_catalog_new(size_t room, size_t size);

/* Takes over a reference to the key. */
static inline void srg_catalog_append(struct srg_catalog *catalog, struct srg_key *key,
                                      uint32_t index)
{
    catalog->indexes[catalog->count] = index;
    catalog->keys[catalog->count++] = key;
}

/* Gives up a reference, unless it is NULL. */
void srg_catalog_drop(struct srg_catalog *catalog);

static inline struct srg_catalog *srg_catalog_hold(struct srg_catalog *catalog)
{
    if (catalog)
        __atomic_fetch_add(&catalog->references, 1, __ATOMIC_RELAXED);
    return catalog;
}

/* NULL until one is attached. */
struct srg_attachment *srg_catalog_attachment(const struct srg_catalog *catalog);
/* Takes `offer` over. Returns the one that stays, which is another thread's if that came first. */
struct srg_attachment *srg_catalog_attach(struct srg_catalog *catalog,
                                          struct srg_attachment *offer);

/* Where the first `length` bytes of `key` are among the keys, or SIZE_MAX. */
size_t srg_catalog_search(const struct srg_catalog *catalog, const char *key, size_t length);

#endif

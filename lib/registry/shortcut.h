/*
 * A cache in front of a registry's table, for the counters that are added to by name. Those are
 * pinned and have passed every check, so a hit needs no epoch and no call into libck. Nothing
 * leaves it, and an array that it outgrows stays until the registry is freed.
 */
#ifndef SRG_SHORTCUT_H
#define SRG_SHORTCUT_H

#include <string.h>

#include "base/hash.h"
#include "registry/entry.h"

struct srg_shortcut {
    struct statreg_entry *entry; /* NULL while vacant */
    uint32_t position;           /* the entry's, so that the add need not wait for the entry */
    uint16_t length, tag;
};

/* Open addressing, at most half full. NULL is empty. */
struct srg_shortcuts {
    struct srg_shortcuts *outgrown;
    size_t count, mask;
    struct srg_shortcut items[];
};

static inline uint16_t srg_shortcut_tag(uint64_t hash)
{
    return (uint16_t)(hash >> 48);
}

/* Needs no lock. NULL if the key has no shortcut. */
static inline const struct srg_shortcut *srg_shortcut_find(struct srg_shortcuts *const *holder,
                                                           const char *key, size_t length)
{
    uint64_t hash = srg_hash(key, length);
    /* Acquire, twice: pairs with the stores in grow and insert. */
    const struct srg_shortcuts *shortcuts = __atomic_load_n(holder, __ATOMIC_ACQUIRE);
    for (size_t i = hash; shortcuts; i++) {
        const struct srg_shortcut *item = &shortcuts->items[i & shortcuts->mask];
        const struct statreg_entry *entry = __atomic_load_n(&item->entry, __ATOMIC_ACQUIRE);
        if (!entry)
            break;
        SRG_TAKE_OVER(srg_entry_text(entry));
        if (item->tag == srg_shortcut_tag(hash) && item->length == length &&
            memcmp(srg_entry_text(entry), key, length) == 0)
            return item;
    }
    return NULL;
}

/* Outside the locks. Rather than wait or fail, it leaves the shortcut to a later call. */
void srg_shortcut_make(struct srg_shortcuts **holder, struct statreg_entry *entry);
void srg_shortcuts_free(struct srg_shortcuts *shortcuts);

#endif

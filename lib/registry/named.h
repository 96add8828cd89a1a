/*
 * Keys that are used by name: pinned, and without labels. They never leave, so a registry holds
 * them in a roster instead of its table. One that a handle created is in both.
 */
#ifndef SRG_NAMED_H
#define SRG_NAMED_H

#include <string.h>

#include "registry/registry.h"

/* Lock-free. The key may be of any kind. */
struct statreg_entry *srg_named_find(statreg_registry *registry, const char *key, size_t length);

/* Under the keys lock. False if out of memory. */
bool srg_named_add(statreg_registry *registry, struct statreg_entry *entry);

/* Finds or creates a key, and pins it. It leaves errno alone. Outside the locks. */
int srg_named_open(statreg_registry *registry, enum statreg_kind kind, const char *name,
                   struct statreg_entry **entry);

/* Compilers inline a memcmp of a fixed size, and a call would cost more than all of these. */
static inline bool srg_key_is(const struct srg_key *key, const char *text, size_t length)
{
    const size_t step = 16;
    if (key->length != length)
        return false;
    if (length < step)
        return length < step / 2 ? memcmp(key->text, text, length) == 0
                                 : memcmp(key->text, text, step / 2) == 0 &&
                                       memcmp(key->text + length - step / 2,
                                              text + length - step / 2, step / 2) == 0;
    for (size_t at = 0; at < length - step; at += step)
        if (memcmp(key->text + at, text + at, step) != 0)
            return false;
    return memcmp(key->text + length - step, text + length - step, step) == 0;
}

/* What srg_named_open would give, or NULL if that is not found at the first try. */
static inline struct statreg_entry *srg_named_guess(statreg_registry *registry,
                                                    enum statreg_kind kind, const char *name)
{
    if (!registry || !name)
        return NULL;
    size_t length = strnlen(name, STATREG_MAX_KEY + 1);
    struct statreg_entry *entry = srg_roster_guess(&registry->named, srg_roster_hash(name, length));
    return entry && srg_entry_key(entry)->declared_kind == kind &&
                   srg_key_is(srg_entry_key(entry), name, length)
               ? entry
               : NULL;
}

#endif

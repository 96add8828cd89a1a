/* A set of strings that others own. One writer, under the keys lock; lookups need that lock or an
 * epoch. */
#ifndef SRG_TABLE_H
#define SRG_TABLE_H

#include <ck_hs.h>

#include "registry/entry.h"

/* Zeroed is empty. */
struct srg_table {
    ck_hs_t set;
    bool ready;
    size_t puts, removals;
    const void *block; /* the set points into this, and a leak checker wants its start */
};

/* The stored string that equals `key`, which ends with a NUL at `length`. */
char *srg_table_get(struct srg_table *table, const char *key, size_t length);
/* False if out of memory. */
bool srg_table_put(struct srg_table *table, const char *key);
void srg_table_remove(struct srg_table *table, const char *key);
void srg_table_free(struct srg_table *table);

/* For a registry's table, whose strings are its entries' keys. */
static inline struct statreg_entry *srg_table_find(struct srg_table *table, const char *key,
                                                   size_t length)
{
    char *found = srg_table_get(table, key, length);
    return found ? srg_key_entry((struct srg_key *)(found - offsetof(struct srg_key, text))) : NULL;
}

#endif

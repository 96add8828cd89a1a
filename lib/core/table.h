/* Keys to entries. One writer, under the keys lock; lookups need that lock or an epoch. */
#ifndef SRG_TABLE_H
#define SRG_TABLE_H

#include <ck_hs.h>

#include "core/entry.h"

/* Zeroed is empty. */
struct srg_table {
    ck_hs_t set;
    bool ready;
    size_t removals;
};

/* `key` ends with a NUL at `length`. */
struct statreg_entry *srg_table_find(struct srg_table *table, const char *key, size_t length);
/* False if out of memory. */
bool srg_table_insert(struct srg_table *table, struct statreg_entry *entry);
void srg_table_remove(struct srg_table *table, struct statreg_entry *entry);
void srg_table_free(struct srg_table *table);

#endif

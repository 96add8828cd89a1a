#include "timeline/index.h"

#include <stdlib.h>

#include "base/tsan.h"

enum {
    LEAST_BITS = 6
};

/* At most half full. One that was outgrown stays, as a lookup may still be in it. */
struct srg_index_table {
    struct srg_index_table *outgrown;
    unsigned bits;
    statreg_id *items[];
};

static size_t size_of_index(const struct srg_index_table *table)
{
    return table ? (size_t)1 << table->bits : 0;
}

/* Gives the item, or NULL and where it would go. */
static statreg_id *probe(const struct srg_index_table *table, statreg_id id, size_t *at)
{
    for (*at = id * UINT64_C(0x9e3779b97f4a7c15) >> (64 - table->bits);;
         *at = (*at + 1) & (size_of_index(table) - 1)) {
        /* Acquire: pairs with the store in `put`. */
        statreg_id *item = __atomic_load_n(&table->items[*at], __ATOMIC_ACQUIRE);
        if (!item || *item == id) {
            SRG_TAKE_OVER(item);
            return item;
        }
    }
}

static void put_in_index(struct srg_index_table *table, statreg_id *item)
{
    size_t at;
    probe(table, *item, &at);
    /* Release: pairs with the load in `probe`. */
    __atomic_store_n(&table->items[at], item, __ATOMIC_RELEASE);
}

void *srg_index_find(const struct srg_index *index, statreg_id id)
{
    /* Acquire: pairs with the store in srg_index_make_room. */
    const struct srg_index_table *table = __atomic_load_n(&index->table, __ATOMIC_ACQUIRE);
    size_t at;
    return table ? probe(table, id, &at) : NULL;
}

bool srg_index_make_room(struct srg_index *index, size_t more)
{
    struct srg_index_table *old = index->table;
    if (2 * (index->count + more) <= size_of_index(old))
        return true;
    unsigned bits = old ? old->bits + 1 : LEAST_BITS;
    struct srg_index_table *table = calloc(1, sizeof *table + (sizeof(statreg_id *) << bits));
    if (!table)
        return false;
    table->outgrown = old;
    table->bits = bits;
    for (size_t i = 0; i < size_of_index(old); i++)
        if (old->items[i])
            put_in_index(table, old->items[i]);
    /* Release: pairs with the load in srg_index_find. */
    __atomic_store_n(&index->table, table, __ATOMIC_RELEASE);
    return true;
}

void srg_index_add(struct srg_index *index, void *item)
{
    SRG_HAND_OVER(item);
    put_in_index(index->table, item);
    index->count++;
}

void srg_index_free(struct srg_index *index)
{
    for (size_t i = 0; i < size_of_index(index->table); i++)
        free(index->table->items[i]);
    for (struct srg_index_table *table = index->table, *next; table; table = next) {
        next = table->outgrown;
        free(table);
    }
}

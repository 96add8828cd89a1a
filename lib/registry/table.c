#include "registry/table.h"

#include <string.h>

#include "base/hash.h"
#include "lane/epoch.h"

enum {
    FIRST_CAPACITY = 64,
    PUTS_FOR_EACH_RECLAIM = 256,
};

static void *allocate_map(size_t size)
{
    ck_epoch_entry_t *link = malloc(sizeof *link + size);
    return link ? link + 1 : NULL;
}

static void free_link(ck_epoch_entry_t *link)
{
    free(link);
}

/* libck says when lookups may still be in a map, and leaves the deferring to us. */
static void free_map(void *map, size_t size, bool defer)
{
    ck_epoch_entry_t *link = (ck_epoch_entry_t *)map - 1;
    (void)size;
    if (defer)
        srg_retire(link, free_link);
    else
        free(link);
}

static void note_block(struct srg_table *table)
{
    table->block = (const ck_epoch_entry_t *)table->set.map - 1;
}

static unsigned long hash_key(const void *key, unsigned long seed)
{
    (void)seed;
    return srg_hash(key, strlen(key));
}

static bool same_key(const void *stored, const void *sought)
{
    SRG_TAKE_OVER(stored);
    return strcmp(stored, sought) == 0;
}

char *srg_table_get(struct srg_table *table, const char *key, size_t length)
{
    /* Acquire: pairs with srg_table_put, which initialised the set. */
    if (!__atomic_load_n(&table->ready, __ATOMIC_ACQUIRE))
        return NULL;
    return ck_hs_get(&table->set, srg_hash(key, length), key);
}

bool srg_table_put(struct srg_table *table, const char *key)
{
    static struct ck_malloc allocator = {.malloc = allocate_map, .free = free_map};
    if (!table->ready) {
        if (!ck_hs_init(&table->set, CK_HS_MODE_SPMC | CK_HS_MODE_OBJECT, hash_key, same_key,
                        &allocator, FIRST_CAPACITY, 0))
            return false;
        /* Release: pairs with srg_table_get. */
        __atomic_store_n(&table->ready, true, __ATOMIC_RELEASE);
    }
    /* So that outgrown maps go even if nothing is ever published. */
    if (++table->puts % PUTS_FOR_EACH_RECLAIM == 0)
        srg_reclaim();
    SRG_HAND_OVER(key);
    /* Pairs with a lookup's address dependency. libck stores the pointer with no fence. */
    ck_pr_fence_release();
    bool stored = ck_hs_put_unique(&table->set, hash_key(key, 0), key);
    note_block(table);
    return stored;
}

void srg_table_remove(struct srg_table *table, const char *key)
{
    ck_hs_remove(&table->set, hash_key(key, 0), key);
    /* Each removal leaves a tombstone that lengthens lookups. */
    if (++table->removals > ck_hs_count(&table->set) + 4096 && ck_hs_rebuild(&table->set))
        table->removals = 0;
    note_block(table);
}

void srg_table_free(struct srg_table *table)
{
    /* A newer libck prefers ck_hs_deinit, which an older one lacks. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    if (table->ready)
        ck_hs_destroy(&table->set);
#pragma GCC diagnostic pop
}

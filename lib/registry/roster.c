#include "registry/roster.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    FIRST_ROWS = 4,
    MANY_ROWS = 4096,
};

static bool is_full(uint64_t tags)
{
    return tags >> 8 * (SRG_ROW_ITEMS - 1);
}

void *srg_roster_find(struct srg_roster *const *holder, uint64_t hash,
                      bool (*matches)(const void *, const void *), const void *sought)
{
    const struct srg_roster *roster, *searched = NULL;
    for (; (roster = __atomic_load_n(holder, __ATOMIC_ACQUIRE)) && roster != searched;
         searched = roster) {
        uint64_t at = hash, tags;
        do {
            const struct srg_roster_row *row = srg_roster_row(roster, at);
            at += sizeof *row;
            tags = __atomic_load_n(&row->tags, __ATOMIC_ACQUIRE);
            for (uint64_t left = srg_roster_candidates(tags, hash); left; left &= left - 1) {
                void *item = srg_roster_item(row, left);
                if (item && matches(item, sought))
                    return item;
            }
        } while (is_full(tags));
    }
    return NULL;
}

static void insert_in_roster(struct srg_roster *roster, void *item, uint64_t hash)
{
    struct srg_roster_row *row;
    for (uint64_t at = hash; is_full((row = srg_roster_row(roster, at))->tags);)
        at += sizeof *row;
    size_t vacancy = 0;
    while (row->items[vacancy])
        vacancy++;
    __atomic_store_n(&row->items[vacancy], item, __ATOMIC_RELAXED);
    /* Release: pairs with srg_roster_find. */
    __atomic_store_n(&row->tags, row->tags | srg_roster_tag(hash) << 8 * vacancy, __ATOMIC_RELEASE);
    roster->count++;
}

static size_t row_count(const struct srg_roster *roster)
{
    return roster ? roster->mask / sizeof *roster->rows + 1 : 0;
}

/* A small roster is kept sparse, so that a guess seldom misses, and a large one dense. */
static size_t room(size_t rows)
{
    return rows * (rows < MANY_ROWS ? 4 : 6);
}

/* If the kernel refuses, as it does for locked memory, the rows merely stay as they are. */
static void give_pages_back(struct srg_roster *roster)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), size = row_count(roster) * sizeof *roster->rows;
    size_t before_page = -(uintptr_t)roster->rows % page;
    if (size >= before_page + page)
        madvise((char *)roster->rows + before_page, (size - before_page) / page * page,
                MADV_DONTNEED);
}

static bool grow_roster(struct srg_roster **holder, uint64_t (*hash_of)(const void *))
{
    struct srg_roster *old = *holder;
    size_t rows = old ? 2 * row_count(old) : FIRST_ROWS;
    size_t size = sizeof *old + rows * sizeof *old->rows;
    struct srg_roster *grown = aligned_alloc(_Alignof(struct srg_roster), size);
    if (!grown)
        return false;
    memset(grown, 0, size);
    grown->outgrown = old;
    grown->mask = (rows - 1) * sizeof *grown->rows;
    for (size_t at = 0; at < row_count(old); at++)
        for (size_t i = 0; i < SRG_ROW_ITEMS && old->rows[at].items[i]; i++)
            insert_in_roster(grown, old->rows[at].items[i], hash_of(old->rows[at].items[i]));
    /* Release: pairs with srg_roster_find. */
    __atomic_store_n(holder, grown, __ATOMIC_RELEASE);
    if (old)
        give_pages_back(old);
    return true;
}

bool srg_roster_add(struct srg_roster **holder, void *item, uint64_t (*hash_of)(const void *))
{
    bool has_room = *holder && (*holder)->count < room(row_count(*holder));
    if (!has_room && !grow_roster(holder, hash_of))
        return false;
    uint64_t hash = hash_of(item);
    SRG_HAND_OVER(item);
    insert_in_roster(*holder, item, hash);
    return true;
}

void srg_roster_each(const struct srg_roster *roster, void (*visit)(void *, void *), void *context)
{
    for (size_t at = 0; at < row_count(roster); at++)
        for (size_t i = 0; i < SRG_ROW_ITEMS && roster->rows[at].items[i]; i++)
            visit(roster->rows[at].items[i], context);
}

void srg_roster_free(struct srg_roster *roster, void (*destroy)(void *))
{
    for (size_t at = 0; destroy && at < row_count(roster); at++)
        for (size_t i = 0; i < SRG_ROW_ITEMS && roster->rows[at].items[i]; i++)
            destroy(roster->rows[at].items[i]);
    for (struct srg_roster *outgrown; roster; roster = outgrown) {
        outgrown = roster->outgrown;
        free(roster);
    }
}

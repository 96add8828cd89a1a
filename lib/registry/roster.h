/*
 * A hash set of pointers that only grows. It has one writer, under the keys lock, and a lookup
 * needs neither a lock nor an epoch: an outgrown array stays mapped until the roster is freed. Its
 * pages go back to the kernel and then read as empty, so a lookup that misses checks that its array
 * is still the current one.
 */
#ifndef SRG_ROSTER_H
#define SRG_ROSTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/tsan.h"
#include "base/xxh.h"

enum {
    SRG_ROW_ITEMS = 7
};

/* One cache line, filled from the front. Items that find it full go to the next. */
struct srg_roster_row {
    _Alignas(64) uint64_t tags; /* a byte for each item, and 0 for each vacancy */
    void *items[SRG_ROW_ITEMS];
};

/* NULL is empty. */
struct srg_roster {
    struct srg_roster *outgrown;
    size_t count;
    size_t mask; /* the offset of the last row, in bytes */
    struct srg_roster_row rows[];
};

/* srg_hash, for a fast path that is declared `flatten`: the call would cost as much as the rest. */
static inline uint64_t srg_roster_hash(const char *text, size_t length)
{
    return XXH3_64bits(text, length);
}

/* Adding the size of a row to the hash gives the next one. */
static inline struct srg_roster_row *srg_roster_row(const struct srg_roster *roster, uint64_t hash)
{
    return (struct srg_roster_row *)((const char *)roster->rows + (hash & roster->mask));
}

static inline uint64_t srg_roster_tag(uint64_t hash)
{
    return hash >> 56 | 0x80;
}

/* The top bit of each byte that equals the tag, and now and then of another that is not vacant. */
static inline uint64_t srg_roster_candidates(uint64_t tags, uint64_t hash)
{
    const uint64_t ones = UINT64_MAX / 0xff, differences = tags ^ srg_roster_tag(hash) * ones;
    return (differences - ones) & ~differences & ones << 7;
}

/* The first of the candidates, or NULL if the row has just been given back. */
static inline void *srg_roster_item(const struct srg_roster_row *row, uint64_t candidates)
{
    /* An item's bit is 8 times its number plus 7, and its offset is 8 times its number. */
    const char *at = (const char *)row->items + (unsigned)__builtin_ctzll(candidates) - 7;
    void *item = __atomic_load_n((void *const *)at, __ATOMIC_ACQUIRE);
    SRG_TAKE_OVER(item);
    return item;
}

/* Any item or NULL, but most often the one with this hash. A fast path tries it before a search. */
static inline void *srg_roster_guess(struct srg_roster *const *holder, uint64_t hash)
{
    /* Acquire, here and in every other load of a lookup: pairs with grow and insert. */
    const struct srg_roster *roster = __atomic_load_n(holder, __ATOMIC_ACQUIRE);
    if (!roster)
        return NULL;
    const struct srg_roster_row *row = srg_roster_row(roster, hash);
    uint64_t candidates =
        srg_roster_candidates(__atomic_load_n(&row->tags, __ATOMIC_ACQUIRE), hash);
    return candidates ? srg_roster_item(row, candidates) : NULL;
}

/* The item with this hash that `matches` accepts, or NULL. Lock-free. */
void *srg_roster_find(struct srg_roster *const *holder, uint64_t hash,
                      bool (*matches)(const void *item, const void *sought), const void *sought);

/* For an item that is not there yet. False if out of memory. */
bool srg_roster_add(struct srg_roster **holder, void *item, uint64_t (*hash_of)(const void *item));

/* For the writer. */
void srg_roster_each(const struct srg_roster *roster, void (*visit)(void *item, void *context),
                     void *context);

/* Calls `destroy`, unless that is NULL, for each item. */
void srg_roster_free(struct srg_roster *roster, void (*destroy)(void *item));

#endif

/*
 * A scope that is left open, as by a fiber that yields in it, becomes the parent of whatever begins
 * next, so a few names can make any number of paths. The next new paths beneath a name that was
 * left open are therefore in doubt, and a process gets only so many of those. A single mistake uses
 * a small part of that allowance, and paths beneath other names none.
 */
#include "profile/tangle.h"

#include <string.h>

#include "base/hash.h"
#include "registry/named.h"

enum {
    DOUBTED_AFTER_A_MISMATCH = 32,
    MOST_DOUBTED_PATHS = 256,
    BUCKETS = 4096,
};

/* By the hash of a name: how many more new paths beneath it are in doubt. */
static uint8_t doubts[BUCKETS];
static bool any_doubts;
static uint64_t doubted_paths;

static uint8_t *doubts_of(const struct statreg_node_ *node)
{
    return &doubts[srg_hash(statreg_node_name_(node), node->length) % BUCKETS];
}

void srg_tangle_note(const struct statreg_node_ *node)
{
    __atomic_store_n(doubts_of(node), DOUBTED_AFTER_A_MISMATCH, __ATOMIC_RELAXED);
    __atomic_store_n(&any_doubts, true, __ATOMIC_RELAXED);
}

/* Threads that race here may doubt a few paths more than they would one after the other. */
bool srg_tangle_allows(const struct statreg_node_ *parent, const char *key)
{
    if (!__atomic_load_n(&any_doubts, __ATOMIC_RELAXED) ||
        srg_named_find(statreg_global(), key, strlen(key)))
        return true;
    for (const struct statreg_node_ *above = parent; above->parent; above = above->parent) {
        uint8_t *count = doubts_of(above), left = __atomic_load_n(count, __ATOMIC_RELAXED);
        if (!left)
            continue;
        if (__atomic_fetch_add(&doubted_paths, 1, __ATOMIC_RELAXED) >= MOST_DOUBTED_PATHS) {
            srg_drop(statreg_global(), SRG_DROP_TANGLED_SCOPE, 1);
            return false;
        }
        __atomic_store_n(count, left - 1, __ATOMIC_RELAXED);
        break;
    }
    return true;
}

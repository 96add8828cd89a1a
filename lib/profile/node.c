/*
 * A node hangs from its lane's cell, so the registry is the only table of paths. The chains merely
 * cache it, and each thread fills them anew: that is how a cell learns that its thread has changed.
 */
#include "profile/node.h"

#include <errno.h>
#include <statreg/combine.h>
#include <string.h>

#include "base/text.h"
#include "kinds/kinds.h"
#include "lane/lane.h"
#include "profile/tangle.h"

/* The uses of a node's reserved words. */
enum {
    ENTRY,
    DEPTH,
    THREAD,
};

enum {
    LONGEST_CHAIN = 8
};

static struct statreg_node_ *new_node(const char *name, size_t length)
{
    struct statreg_node_ *node = calloc(1, sizeof *node + length + 1);
    if (!node) {
        srg_drop(statreg_global(), SRG_DROP_NO_MEMORY, 1);
        return NULL;
    }
    node->length = length;
    memcpy(node + 1, name, length);
    SRG_HAND_OVER(node + 1);
    return node;
}

struct statreg_node_ *srg_node_root(void)
{
    /* The tree works without the root's key, should the program have taken that for itself. */
    struct statreg_entry *entry;
    int error = srg_open(statreg_global(), STATREG_TIMER, SRG_TIMER_ROOT, NULL,
                         SRG_PIN | SRG_OWN_STAT, &entry);
    struct srg_lane *lane = srg_this_lane();
    if (error == -ENOMEM || !lane || (!lane->root && !(lane->root = new_node("", 0))))
        return NULL;
    if (entry)
        __atomic_store_n(&entry->state->counts_interval, true, __ATOMIC_RELAXED);
    memset(lane->root->chains, 0, sizeof lane->root->chains);
    return lane->root;
}

static const struct statreg_entry *open_path(const struct statreg_node_ *parent, const char *name)
{
    const struct statreg_entry *above = (const struct statreg_entry *)parent->reserved[ENTRY];
    struct statreg_entry *entry = NULL;
    char *key = malloc(STATREG_MAX_KEY + 1);
    if (!key) {
        srg_drop(statreg_global(), SRG_DROP_NO_MEMORY, 1);
        return NULL;
    }
    stpcpy(key, above ? srg_entry_text(above) : SRG_TIMER_ROOT);
    if (statreg_timer_key_append(key, name) == 0 && srg_tangle_allows(parent, key))
        srg_open(statreg_global(), STATREG_TIMER, key, NULL, SRG_PIN, &entry);
    free(key);
    return entry;
}

static void cache(struct statreg_node_ *parent, struct statreg_node_ *node)
{
    struct statreg_node_ **chain =
        &parent->chains[statreg_chain_of_(statreg_node_name_(node), node->length)];
    node->sibling = *chain;
    *chain = node;
    for (int kept = 1; node->sibling && kept < LONGEST_CHAIN; kept++)
        node = node->sibling;
    node->sibling = NULL;
}

struct statreg_node_ *srg_node_child(struct statreg_node_ *parent, const char *name)
{
    if (parent->reserved[DEPTH] == STATREG_MAX_SCOPE_DEPTH || srg_check_text(name) != 0)
        return NULL;
    struct statreg_node_ *node = statreg_cached_child_(parent, name);
    if (node)
        return node;

    const struct statreg_entry *entry = open_path(parent, name);
    struct statreg_cell_ *cell = entry ? srg_cell_of(entry->state, false) : NULL;
    if (!cell || !(node = cell->node ? cell->node : new_node(name, strlen(name))))
        return NULL;
    if (!cell->node) {
        node->parent = parent;
        node->cell = cell;
        node->reserved[ENTRY] = (uintptr_t)entry;
        node->reserved[DEPTH] = parent->reserved[DEPTH] + 1;
        /* Release: a fork may copy the lane between any two steps. */
        __atomic_store_n(&cell->node, node, __ATOMIC_RELEASE);
    }
    if (node->reserved[THREAD] != srg_this_source()) {
        node->reserved[THREAD] = srg_this_source();
        memset(node->chains, 0, sizeof node->chains);
        srg_cell_claim(cell, srg_this_source());
    }
    cache(parent, node);
    return node;
}

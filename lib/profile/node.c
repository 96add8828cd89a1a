/*
 * A node hangs from its lane's word, so the registry is the only table of paths. The chains merely
 * cache it, and each thread fills them anew: that is how a timer learns that its thread has
 * changed.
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
    NODE_ENTRY,
    DEPTH,
    THREAD,
};

_Static_assert(sizeof(struct statreg_node_) == 192, "version 1.0 inlined where the name is");

enum {
    LONGEST_CHAIN = 8,
    CHAINS_SIZE = STATREG_CHAINS_ * sizeof(void *),
};

static struct statreg_node_ *new_node(const char *name, size_t length)
{
    static const struct statreg_cell_ zeros;
    size_t name_room = (length / sizeof(void *) + 1) * sizeof(void *);
    struct srg_timer *timer =
        srg_timer_new(statreg_global(), sizeof(struct statreg_node_) + name_room + CHAINS_SIZE);
    if (!timer) {
        srg_drop(statreg_global(), SRG_DROP_NO_MEMORY, 1);
        return NULL;
    }
    struct statreg_node_ *node = (struct statreg_node_ *)(timer + 1);
    node->no_cell = &zeros;
    node->chains = (struct statreg_node_ **)((char *)(node + 1) + name_room);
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
    memset(lane->root->chains, 0, CHAINS_SIZE);
    return lane->root;
}

static const struct statreg_entry *open_node_path(const struct statreg_node_ *parent,
                                                  const char *name)
{
    const struct statreg_entry *above = (const struct statreg_entry *)parent->reserved[NODE_ENTRY];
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

static struct statreg_node_ *own_node(const struct statreg_entry *entry,
                                      struct statreg_node_ *parent, const char *name)
{
    uint64_t *word = srg_word_of(entry, entry->position);
    if (word && *word)
        return (struct statreg_node_ *)((struct srg_timer *)*word + 1);
    struct statreg_node_ *node = word ? new_node(name, strlen(name)) : NULL;
    if (!node)
        return NULL;
    node->parent = parent;
    node->reserved[NODE_ENTRY] = (uintptr_t)entry;
    node->reserved[DEPTH] = parent->reserved[DEPTH] + 1;
    srg_timer_install((struct srg_timer *)statreg_timer_of_(node), entry->position);
    return node;
}

struct statreg_node_ *srg_node_child(struct statreg_node_ *parent, const char *name)
{
    if (parent->reserved[DEPTH] == STATREG_MAX_SCOPE_DEPTH || srg_check_text(name) != 0)
        return NULL;
    struct statreg_node_ *node = statreg_cached_child_(parent, name);
    if (node)
        return node;

    const struct statreg_entry *entry = open_node_path(parent, name);
    if (!entry || !(node = own_node(entry, parent, name)))
        return NULL;
    if (node->reserved[THREAD] != srg_this_source()) {
        node->reserved[THREAD] = srg_this_source();
        memset(node->chains, 0, CHAINS_SIZE);
        srg_timer_claim((struct srg_timer *)statreg_timer_of_(node));
    }
    cache(parent, node);
    return node;
}

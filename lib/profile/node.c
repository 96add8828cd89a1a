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
#include "lane/timer.h"
#include "profile/tangle.h"

_Static_assert(sizeof(struct statreg_node_) == 192, "version 1.0 inlined where the name is");

enum {
    LONGEST_CHAIN = 8,
    CHAINS_SIZE = STATREG_CHAINS_ * sizeof(void *),
};

/* Follows a node's name. */
struct node_tail {
    struct statreg_node_ *chains[STATREG_CHAINS_];
    struct statreg_node_ *root;
    struct statreg_entry *cpu;
    size_t depth;
    uint64_t source; /* of the thread that filled the chains */
};

static struct node_tail *tail_of_node(const struct statreg_node_ *node)
{
    return (struct node_tail *)node->chains;
}

static struct statreg_node_ *new_node(const char *name, size_t length)
{
    static const struct statreg_cell_ zeros;
    size_t name_room = (length / sizeof(void *) + 1) * sizeof(void *);
    struct srg_timer *timer = srg_timer_new(
        statreg_global(), sizeof(struct statreg_node_) + name_room + sizeof(struct node_tail));
    if (!timer) {
        srg_drop(statreg_global(), SRG_DROP_NO_MEMORY, 1);
        return NULL;
    }
    struct statreg_node_ *node = (struct statreg_node_ *)(timer + 1);
    node->no_cell = &zeros;
    node->chains = (struct statreg_node_ **)((char *)(node + 1) + name_room);
    node->length = length;
    tail_of_node(node)->root = node;
    memcpy(node + 1, name, length);
    SRG_HAND_OVER(node + 1);
    return node;
}

int srg_open_root_timer(void)
{
    struct statreg_entry *entry;
    int error = srg_open(statreg_global(), STATREG_TIMER, SRG_TIMER_ROOT, NULL,
                         SRG_PIN | SRG_OWN_STAT, &entry);
    if (entry)
        __atomic_store_n(&entry->state->counts_interval, true, __ATOMIC_RELAXED);
    /* The tree works without the root's key, should the program have taken that for itself. */
    return error == -ENOMEM ? error : 0;
}

struct statreg_node_ *srg_node_root(void)
{
    int error = srg_open_root_timer();
    struct srg_lane *lane = srg_this_lane();
    if (error || !lane || (!lane->root && !(lane->root = new_node("", 0))))
        return NULL;
    memset(lane->root->chains, 0, CHAINS_SIZE);
    return lane->root;
}

static const struct statreg_entry *open_node_path(const struct statreg_node_ *parent,
                                                  const char *name)
{
    const struct statreg_entry *above =
        (const struct statreg_entry *)parent->reserved[SRG_NODE_ENTRY];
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
    tail_of_node(node)->root = srg_node_root_of(parent);
    node->reserved[SRG_NODE_ENTRY] = (uintptr_t)entry;
    tail_of_node(node)->depth = srg_node_depth(parent) + 1;
    srg_timer_install((struct srg_timer *)statreg_timer_of_(node), entry->position);
    return node;
}

struct statreg_node_ *srg_node_child(struct statreg_node_ *parent, const char *name)
{
    if (srg_node_depth(parent) == STATREG_MAX_SCOPE_DEPTH || srg_check_text(name) != 0)
        return NULL;
    struct statreg_node_ *node = statreg_cached_child_(parent, name);
    if (node)
        return node;

    const struct statreg_entry *entry = open_node_path(parent, name);
    if (!entry || !(node = own_node(entry, parent, name)))
        return NULL;
    if (tail_of_node(node)->source != srg_this_source()) {
        tail_of_node(node)->source = srg_this_source();
        memset(node->chains, 0, CHAINS_SIZE);
        srg_timer_claim((struct srg_timer *)statreg_timer_of_(node));
    }
    cache(parent, node);
    return node;
}

size_t srg_node_depth(const struct statreg_node_ *node)
{
    return tail_of_node(node)->depth;
}

struct statreg_node_ *srg_node_root_of(struct statreg_node_ *node)
{
    return tail_of_node(node)->root;
}

bool srg_node_same_path(const struct statreg_node_ *a, const struct statreg_node_ *b)
{
    return a->reserved[SRG_NODE_ENTRY] == b->reserved[SRG_NODE_ENTRY];
}

static const struct statreg_node_ *ancestor_at(const struct statreg_node_ *node, size_t depth)
{
    while (srg_node_depth(node) > depth)
        node = node->parent;
    return node;
}

bool srg_node_holds(const struct statreg_node_ *outer, const struct statreg_node_ *inner)
{
    return ancestor_at(inner, srg_node_depth(outer)) == outer;
}

bool srg_node_is_here(struct statreg_node_ *node, const struct statreg_node_ *root)
{
    return srg_node_root_of(node) == root && tail_of_node(node)->source == srg_this_source();
}

struct statreg_node_ *srg_node_here(struct statreg_node_ *root, const struct statreg_node_ *node)
{
    const struct statreg_entry *entry =
        (const struct statreg_entry *)node->reserved[SRG_NODE_ENTRY];
    const uint64_t *word = entry ? srg_word_of(entry, entry->position) : NULL;
    struct statreg_node_ *own =
        word && *word ? (struct statreg_node_ *)((struct srg_timer *)*word + 1) : NULL;
    if (own && srg_node_is_here(own, root))
        return own;

    own = root;
    for (size_t depth = 1; own && depth <= srg_node_depth(node); depth++)
        own = srg_node_child(own, statreg_node_name_(ancestor_at(node, depth)));
    return own;
}

const struct statreg_entry *srg_node_cpu(struct statreg_node_ *node)
{
    struct statreg_entry **cpu = &tail_of_node(node)->cpu;
    if (*cpu)
        return *cpu;
    const char *key = srg_entry_text((const struct statreg_entry *)node->reserved[SRG_NODE_ENTRY]);
    const struct statreg_label path = {SRG_SCOPE_CPU_LABEL, key + strlen(SRG_TIMER_ROOT)};
    const struct statreg_options options = {
        .help = "CPU time in a scope", .unit = "ns", .labels = &path, .label_count = 1};
    int error = srg_open(statreg_global(), STATREG_AVG, SRG_SCOPE_CPU, &options, SRG_PIN, cpu);
    /* srg_open counts those two itself. */
    if (error && error != -ENOSPC && error != -ENOMEM)
        srg_drop(statreg_global(), SRG_DROP_SCOPE, 1);
    return *cpu;
}

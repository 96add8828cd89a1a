/*
 * A snapshot's timers as a tree. A tree is a copy, so it outlives its snapshot, and any number of
 * threads may read one. Reading never locks or allocates.
 */
#ifndef STATREG_TREE_H
#define STATREG_TREE_H

#include <statreg/snapshot.h>

STATREG_BEGIN_

typedef struct statreg_tree statreg_tree;

enum statreg_view {
    /* A node for each path, depth first, with siblings in the byte order of their names. */
    STATREG_BY_PATH,
    /*
     * The root, and under it a node for each name, greatest self first. Its total leaves out the
     * scopes that ran inside one of the same name, so recursion counts once.
     */
    STATREG_BY_NAME,
};

/* Times are in ns. Later versions may add members at the end. */
struct statreg_tree_node {
    const char *name; /* as the program gave it; "root" at depth 0 */
    size_t depth;
    uint64_t count;
    double total;
    double self;      /* by path: the total less the children's, or 0 if they have more */
    int64_t min, max; /* 0 while count is */
    bool parallel;
    struct statreg_unknown unknown;
    uint64_t cpu_count; /* how many of its scopes had STATREG_SCOPE_CPU */
    double cpu;         /* their CPU time, that of the scopes inside them included */
};

/*
 * Timers with no count and no time are left out, unless parallel. An ancestor that is left out, or
 * that the snapshot lacks, is made up with its children's total. A snapshot without timers gives no
 * nodes.
 */
STATREG_API statreg_tree *statreg_tree_new(const statreg_snapshot *snapshot,
                                           enum statreg_view view);
STATREG_API void statreg_tree_free(statreg_tree *tree);

/* The root has index 0. NULL past the last node, which ends a loop and is no error. */
STATREG_API const struct statreg_tree_node *statreg_tree_at(const statreg_tree *tree, size_t index);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/tree.h>
#endif

#endif

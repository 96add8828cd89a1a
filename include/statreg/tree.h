/*
 * A snapshot's timers as a tree. It is the tree that STATREG_TABLE, STATREG_TIMERS_FLAT,
 * STATREG_TIMERS_JSON and STATREG_FOLDED write. The two tables indent it by at most 32 levels, and
 * show a deeper node's depth before its name: [40] parse.
 */
#ifndef STATREG_TREE_H
#define STATREG_TREE_H

#include <statreg/snapshot.h>

STATREG_BEGIN_

/*
 * A tree of timers. It is a copy, so it outlives its snapshot. Any number of threads may read one,
 * and reading never locks or allocates.
 */
typedef struct statreg_tree statreg_tree;

/* How a tree arranges the timers. */
enum statreg_view {
    /* A node for each path, depth first, with siblings in the byte order of their names. */
    STATREG_BY_PATH,
    /*
     * The root, and under it a node for each name, greatest self time first. A name's total leaves
     * out the scopes that ran inside one of the same name. So ten levels of recursion around one
     * second have a total of one second and a count of 10.
     */
    STATREG_BY_NAME,
};

/*
 * One node of a tree of timers. Times are in ns. A scope that is still open adds to the total, but
 * not to the count or the extremes. Later versions may add members at the end.
 */
struct statreg_tree_node {
    const char *name; /* as the program gave it, with no escapes; "root" at depth 0 */
    size_t depth;
    uint64_t count;
    double total;
    double self;      /* by path: the total less the children's, or 0 if they have more */
    int64_t min, max; /* 0 while the count is 0 */
    bool parallel;
    struct statreg_unknown unknown;
    uint64_t cpu_count; /* how many of its scopes had STATREG_SCOPE_CPU */
    double cpu;         /* their CPU time, that of the scopes inside them included */
};

/*
 * Make a tree from a snapshot's timers, and free it. Making one sorts the paths, and takes memory
 * in proportion to their length. It returns NULL on failure. A snapshot without timers gives a tree
 * with no nodes.
 *
 * A timer with no count and no time is left out, so after a reset only the root remains. The
 * exception is a timer that is marked parallel. It stays, so that its children's time is not taken
 * from its parent's self time.
 *
 * A node's ancestor may be missing, because it was left out or because a filter or a file lacks it.
 * The tree then has a node in its place, whose count and self time are 0 and whose total is that of
 * its children. A missing root is replaced in the same way.
 */
STATREG_API statreg_tree *statreg_tree_new(const statreg_snapshot *snapshot,
                                           enum statreg_view view);
STATREG_API void statreg_tree_free(statreg_tree *tree);

/*
 * Returns a tree's node by its index. The root has index 0. Past the last node it returns NULL,
 * which is no error. Names may hold any text, so write them with statreg_write_text:
 *
 *     for (size_t i = 0; (node = statreg_tree_at(tree, i)); i++) {
 *         printf("%12.0f %*s", node->self, 2 * (int)node->depth, "");
 *         statreg_write_text(node->name, stdout);
 *         puts("");
 *     }
 */
STATREG_API const struct statreg_tree_node *statreg_tree_at(const statreg_tree *tree, size_t index);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/tree.h>
#endif

#endif

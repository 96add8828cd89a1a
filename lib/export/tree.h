/* What the writers need of a tree beyond the public API: exact times, and links. */
#ifndef SRG_EXPORT_TREE_H
#define SRG_EXPORT_TREE_H

#include <statreg/snapshot.h>
#include <statreg/tree.h>

#define SRG_ROOT_NAME "root"

struct srg_tree_node {
    struct statreg_tree_node shown;
    __int128_t total, self, cpu;
    size_t parent;
    size_t end;  /* the index after its last descendant */
    size_t stat; /* its index in the snapshot, or SIZE_MAX if it was made up */
};

struct statreg_tree {
    struct srg_tree_node *nodes;
    size_t count, room;
    char *text;
};

/* The self time of each timer, for writers that go through a snapshot in the order of its keys. */
struct srg_selves {
    __int128_t *times;
    size_t first, end;
};

/* False if out of memory. Allocates nothing for a snapshot without timers. Free `times`. */
bool srg_selves_find(struct srg_selves *selves, const statreg_snapshot *snapshot);
__int128_t srg_self_of(const struct srg_selves *selves, size_t stat);

/* As statreg_tree_new, in place, and allocating nothing for a snapshot without timers. */
bool srg_tree_fill(statreg_tree *tree, const statreg_snapshot *snapshot, enum statreg_view view);
void srg_tree_clear(statreg_tree *tree);

#endif

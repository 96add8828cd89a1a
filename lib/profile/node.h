/* Each lane's tree of the paths that it has visited. Nodes, like lanes, are never freed. */
#ifndef SRG_PROFILE_NODE_H
#define SRG_PROFILE_NODE_H

#include <statreg/scope.h>

/* Gives the global registry the key whose sum is the time since the last reset. */
int srg_open_root_timer(void);

/* The calling thread's root, with nothing cached under it. NULL if out of memory. */
struct statreg_node_ *srg_node_root(void);

/* Finds or makes a child, and caches it. NULL if it is too deep or its key cannot be had. */
struct statreg_node_ *srg_node_child(struct statreg_node_ *parent, const char *name);

/* These read only what never changes, so the nodes may be any thread's. */
size_t srg_node_depth(const struct statreg_node_ *node);
struct statreg_node_ *srg_node_root_of(struct statreg_node_ *node);
bool srg_node_same_path(const struct statreg_node_ *a, const struct statreg_node_ *b);
/* Whether `inner` is `outer`, or beneath it. */
bool srg_node_holds(const struct statreg_node_ *outer, const struct statreg_node_ *inner);

/* Whether a node is under this thread's root, which may be NULL, and ready for the thread. */
bool srg_node_is_here(struct statreg_node_ *node, const struct statreg_node_ *root);
/* This thread's node with the same path. NULL if out of memory. */
struct statreg_node_ *srg_node_here(struct statreg_node_ *root, const struct statreg_node_ *node);

/* The avg of a path's CPU time. NULL if its key cannot be had. */
const struct statreg_entry *srg_node_cpu(struct statreg_node_ *node);

#endif

/* Each lane's tree of the paths that it has visited. Nodes, like lanes, are never freed. */
#ifndef SRG_PROFILE_NODE_H
#define SRG_PROFILE_NODE_H

#include <statreg/scope.h>

/* The calling thread's root, with nothing cached under it. NULL if out of memory. */
struct statreg_node_ *srg_node_root(void);

/* Finds or makes a child, and caches it. NULL if it is too deep or its key cannot be had. */
struct statreg_node_ *srg_node_child(struct statreg_node_ *parent, const char *name);

#endif

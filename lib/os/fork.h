/* The core's one set of fork handlers. A room that has a lock or state to mend adds its hooks. */
#ifndef SRG_OS_FORK_H
#define SRG_OS_FORK_H

#include <stdint.h>

/* The lock order: a thread that holds a lock of one rank may take only those of later ranks. */
enum srg_fork_rank {
    SRG_FORK_REPORTERS,
    SRG_FORK_WINDOWS,
    SRG_FORK_STREAMS,
    SRG_FORK_LOGBOOKS,
    SRG_FORK_TIMELINES,
    SRG_FORK_RINGS,
    SRG_FORK_REGISTRIES,
    SRG_FORK_DESCRIPTORS,
    SRG_FORK_BUS_GUARDS,
    SRG_FORK_RANKS,
};

/*
 * The `before` hooks run in the order of their ranks, and the others in the reverse order. The
 * first two may be NULL.
 */
struct srg_fork_hooks {
    void (*before)(void);
    void (*in_parent)(void);
    void (*in_child)(void);
};

/*
 * `hooks` must live for ever. Idempotent, and takes no lock. Call it from a constructor, since a
 * fork that is already under way does not run the new hooks.
 */
void srg_on_fork(enum srg_fork_rank rank, const struct srg_fork_hooks *hooks);

/* Greater in a child than in its parent. A pid would not do, as it can be used again. */
uint64_t srg_fork_depth(void);

#endif

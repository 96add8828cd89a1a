#ifndef SRG_MPI_REDUCE_H
#define SRG_MPI_REDUCE_H

#include <statreg/mpi.h>
#include <string.h>

#include "message.h"

/* Ranks compare these, so a change to a message's layout takes a new number. */
enum srg_layout {
    SRG_LAYOUT_SNAPSHOT = 3,
    SRG_LAYOUT_SPREADS = 4,
};

/* Each step returns 0 or an error that it has explained. None may call MPI. */
struct srg_reduction {
    enum srg_layout layout;
    int (*start)(const statreg_snapshot *local, int rank, struct srg_message *own);
    /* The two stand for neighbouring runs of ranks. It must be associative. The caller checks the
     * three messages for errors. */
    int (*combine)(struct srg_message *lower, struct srg_message *higher, struct srg_message *both);
    /* `ranks` is 0 without MPI. It may keep the message, if it leaves an empty one behind. */
    int (*finish)(struct srg_message *all, int ranks, void *result);
};

/* As strcmp, for walking two messages. NULL marks the end of one, and comes last. */
static inline int srg_compare_keys(const char *low, const char *high)
{
    return !high ? -1 : !low ? 1 : strcmp(low, high);
}

/*
 * Collective. A rank that has failed already passes its `error`, and still takes part. `result` may
 * have been written even if the call fails, as `finish` can fail on another rank.
 */
int srg_reduce(MPI_Comm comm, const struct srg_reduction *reduction, const statreg_snapshot *local,
               void *result, int error);

#endif

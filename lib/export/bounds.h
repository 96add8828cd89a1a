/* The `le` bounds that a histogram shows to Prometheus. Each ends a bucket, so its count is exact.
 */
#ifndef SRG_EXPORT_BOUNDS_H
#define SRG_EXPORT_BOUNDS_H

#include <statreg/snapshot.h>

/* Starts zeroed. */
struct srg_bound_walk {
    int64_t bound;
    uint64_t count; /* of the samples up to and with the bound */
    size_t step, bin;
    bool is_round;
};

/* Goes to the next bound. False after the last that is finite. */
bool srg_next_bound(struct srg_bound_walk *walk, const struct statreg_stat *stat);

#endif

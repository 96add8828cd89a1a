/*
 * STATREG_ROUND_BOUNDS are ordinary bounds, so whatever stores or merges a histogram keeps them.
 * Only code that makes use of their fineness needs to know them from a user's own.
 */
#ifndef SRG_ROUND_H
#define SRG_ROUND_H

#include <statreg/options.h>

bool srg_has_round_bounds(const struct statreg_options *options);

/* Whether the buckets are so narrow that a midpoint can stand for all the samples of each. */
static inline bool srg_has_fine_buckets(const struct statreg_options *options)
{
    return !options || (!options->bound_count && !options->bucket_count) ||
           srg_has_round_bounds(options);
}

#endif

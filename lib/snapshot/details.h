/* Two stats may have the same details at different indexes, so details are matched by name. */
#ifndef SRG_DETAILS_H
#define SRG_DETAILS_H

#include "snapshot/options.h"
#include "snapshot/tally.h"

/* The index of a detail, which is likely to be `guess`. SIZE_MAX if there is none of that name. */
size_t srg_detail_index(const struct statreg_options *options, const char *name, size_t guess);

/* Makes a copy of `kept` with those of the names that it lacks, or gives NULL if it has them all.
 */
int srg_append_details(const struct srg_kept_options *kept, const char *const *names, size_t count,
                       struct srg_kept_options **extended);

/* Gives `tally` new bins, which the caller frees: the stat's details at the indexes of `ours`. */
int srg_reorder_details(const struct statreg_stat *stat, const struct statreg_options *ours,
                        struct srg_tally *tally);

#endif

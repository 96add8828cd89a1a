/* Samples of any kind, added up. Every merge in the library is srg_tally_add. */
#ifndef SRG_TALLY_H
#define SRG_TALLY_H

#include <statreg/private/lane.h>

#include "base/wide.h"

enum {
    SRG_MAX_BINS = STATREG_CELL_PAGES_ * STATREG_PAGE_BINS_
};

/* A source is a thread that runs timers, or a merged snapshot. 0 is none. */
#define SRG_MANY_SOURCES (UINT64_C(1) << 63)
#define SRG_ONE_SOURCE UINT64_C(1) /* that of every statreg_update_interval */

uint64_t srg_new_source(void);

/* Zeroed is empty. `min` and `max` mean nothing while `count` is 0. */
struct srg_tally {
    __int128_t sum;
    struct srg_wide squares;
    uint64_t count;
    int64_t min, max;
    uint64_t *bins; /* bins[0] is bin number first_bin */
    uint32_t first_bin, bin_count;
    uint64_t source;
    bool saturation_counted;
};

/* Makes room in `tally` for the bins of `more`. It changes no figure. */
bool srg_tally_reserve(struct srg_tally *tally, const struct srg_tally *more);
/* Needs that room. */
void srg_tally_add(struct srg_tally *tally, const struct srg_tally *more);
/* Empties it and keeps the room. */
void srg_tally_clear(struct srg_tally *tally);
/* Narrows a borrowed tally's bins to those from the first to the last that is not 0. */
void srg_tally_trim(struct srg_tally *tally);

#endif

/* Samples of any kind, added up. Every merge in the library is srg_tally_add. */
#ifndef SRG_TALLY_H
#define SRG_TALLY_H

#include "base/wide.h"

/* A source is a thread that runs timers, or a merged snapshot. 0 is none. */
#define SRG_MANY_SOURCES (UINT64_C(1) << 63)
#define SRG_ONE_SOURCE UINT64_C(1) /* that of all the successive intervals that are merged */

uint64_t srg_new_source(void);

/* A region has no squares, so those words hold its work, in 128 bits, and its warm-ups. */
enum {
    SRG_WORK,
    SRG_WORK_CARRY,
    SRG_WARMUPS,
};

/*
 * Zeroed is empty. `min` and `max` mean nothing while `count` is 0. Those of a real gauge are
 * srg_sortable, and the total of a detailed stat is its `sum`.
 */
struct srg_tally {
    __int128_t sum;
    struct srg_wide squares;
    uint64_t count;
    int64_t min, max;
    uint64_t *bins; /* bins[0] is bin number first_bin */
    uint64_t source;
    uint16_t first_bin, bin_count;
    struct statreg_unknown unknown;
    bool saturation_counted;
};

/* Between a double's bits and an int64 that sorts as the double does; its own inverse. */
static inline int64_t srg_sortable(int64_t bits)
{
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

/* Makes room in `tally` for the bins of `more`. It changes no figure. */
bool srg_tally_reserve(struct srg_tally *tally, const struct srg_tally *more);
/* Needs that room. */
void srg_tally_add(struct srg_tally *tally, const struct srg_tally *more);
/* Empties it and keeps the room. */
void srg_tally_clear(struct srg_tally *tally);
/* Narrows a borrowed tally's bins to those from the first to the last that is not 0. */
void srg_tally_trim(struct srg_tally *tally);

#endif

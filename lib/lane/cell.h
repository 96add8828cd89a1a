/* What a cell holds. cut.c says who may touch it, and when. */
#ifndef SRG_CELL_H
#define SRG_CELL_H

#include "lane/bins.h"

/* The other flags in a cell's state, whose upper bits are the address of a parcel, or 0. */
enum {
    SRG_LIVE = 2,    /* its samples await a publisher */
    SRG_WANTED = 4,  /* a publisher is about to take them */
    SRG_COPYING = 8, /* its owner is copying them to the parcel */
    SRG_BINNED = 16, /* it is a histogram's. This flag stays. */
    SRG_STATE_FLAGS = 63,
};

enum {
    /* In a lane's mark: its cell holds nobody back, but a forked child must see to it. */
    SRG_RENEWING = 1,
    SRG_MARK_FLAGS = SRG_RENEWING | STATREG_LOWERING_ | STATREG_RAISING_,
};

/* Whether a lane's mark says that a sample is being added to the cell. */
static inline bool srg_marks(uint64_t mark, const void *cell)
{
    return (mark & ~(uint64_t)(STATREG_LOWERING_ | STATREG_RAISING_)) == (uint64_t)cell;
}

/* What seldom changes in a cell. The spills are all 0 unless the cell `has_spilled`. */
struct srg_annex {
    struct srg_spills spills;
    statreg_registry *registry;
};

/* A cell's samples on their way to a publisher. Parcels are lent, so no cell needs a twin. */
struct srg_parcel {
    struct statreg_cell_ cell;
    uint64_t *pages[STATREG_PAGES_]; /* spare ones, until the samples arrive */
    struct srg_annex annex;
};

/* The sum of the squares of the samples in a cell's packed word. */
static inline __uint128_t srg_squares_in(uint64_t low, uint64_t packed)
{
    __uint128_t least = (__uint128_t)(packed % STATREG_ONE_) << STATREG_SQUARE_SHIFT_;
    return least + (low - (uint64_t)least);
}

static inline struct srg_parcel *srg_parcel_in(uint64_t state)
{
    return (struct srg_parcel *)(state & ~(uint64_t)SRG_STATE_FLAGS);
}

static inline bool srg_parcel_is_full(uint64_t state)
{
    return srg_parcel_in(state) && !(state & (SRG_WANTED | SRG_COPYING));
}

/* Readies a zeroed cell for its first update. False if out of memory. */
bool srg_cell_init(struct statreg_cell_ *cell, statreg_registry *registry, bool binned);
/* It may overlap the owner, and then gives figures that mean nothing. `bins` as srg_bins_read. */
void srg_cell_read(struct statreg_cell_ *cell, bool binned, struct srg_tally *tally,
                   uint64_t *bins);
void srg_cell_empty(struct statreg_cell_ *cell, bool binned);
/* Makes a cell that has no writer and no publisher all zeros again. */
void srg_cell_free(struct statreg_cell_ *cell);

/* Both then point at the cell's pages. */
void srg_parcel_fill(struct srg_parcel *parcel, struct statreg_cell_ *cell, bool binned);
/* Makes a parcel ready for another cell. */
void srg_parcel_empty(struct srg_parcel *parcel, bool binned, bool was_filled);

#endif

/* The bins of a histogram's cell, in pages that follow the range of its samples. */
#ifndef SRG_BINS_H
#define SRG_BINS_H

#include <statreg/private/lane.h>

#include "lane/packed.h"
#include "snapshot/buckets.h"
#include "snapshot/tally.h"

enum {
    SRG_CELL_WORDS = sizeof(struct statreg_cell_) / sizeof(uint64_t),
    SRG_BINNED_CELL_WORDS = SRG_CELL_WORDS + STATREG_PAGES_,
    SRG_PAGE_BINS = 64,
    SRG_PLAIN_PAGES = SRG_MAX_BINS / SRG_PAGE_BINS,
};

/* In an srg_undo whose spill leaves the plain bins alone. */
#define SRG_NO_PLAIN_COUNT UINT64_MAX

/* The first word of a histogram's `squares` points here, or is 0. */
struct srg_plain_pages {
    uint64_t unused; /* the pool's, so that a stale reader finds only pages */
    struct srg_packed *pages[SRG_PLAIN_PAGES];
};

/* These two record a whole sample in a cell that was entered. False if out of memory. */
bool srg_bins_record_automatic(uint64_t *words, struct statreg_cell_ *cell, int64_t sample);
bool srg_bins_record_in(uint64_t *words, struct statreg_cell_ *cell, int64_t sample, size_t bin);

/*
 * Completes the tally of a cell, which its owner may be changing. Unless `bins` is NULL, it has
 * SRG_MAX_BINS zeros, and the tally borrows the part of it that this changes.
 */
void srg_bins_read(struct statreg_cell_ *cell, struct srg_tally *tally, uint64_t *bins);

/* The part of the sum that is in the pages, which may pass to other cells meanwhile. */
uint64_t srg_bins_peek_sum(struct statreg_cell_ *cell);

/* Zeroes the pages that hold samples between the cell's min and max. */
void srg_bins_clear(struct statreg_cell_ *cell);
/* Gives `spare`, which has no pages, an empty one for each of the cell's; or SIZE_MAX. */
size_t srg_bins_make_spares(struct statreg_cell_ *spare, struct statreg_cell_ *cell);
/* Copies the pointers to the pages. */
void srg_bins_copy(struct statreg_cell_ *to, struct statreg_cell_ *from);
/* Gives back the pages, which must have been cleared. */
void srg_bins_free(struct statreg_cell_ *cell);

#endif

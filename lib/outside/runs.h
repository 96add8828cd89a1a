/* Reading a key's runs in the lanes of another process, which may be running, stopped or dead. */
#ifndef SRG_OUTSIDE_RUNS_H
#define SRG_OUTSIDE_RUNS_H

#include "lane/cell.h"
#include "outside/source.h"

/* A copy of a cell with its pages, whose pointers lead to the copies. */
struct srg_image {
    struct srg_parcel parcel;
    uint64_t pages[STATREG_PAGES_][2 * SRG_PAGE_BINS];
    struct srg_plain_pages plain;
    struct srg_packed plain_pages[SRG_PLAIN_PAGES][SRG_PAGE_BINS];
    bool lacks_counts; /* a plain page is in private memory, though the cell has its sum */
};

struct srg_scratch {
    struct srg_image image;
    uint64_t cell_bins[SRG_MAX_BINS]; /* all 0 between readings */
    uint64_t key_bins[SRG_MAX_BINS];
    char text[STATREG_MAX_KEY + 1];
};

/*
 * Adds what the lanes hold of a key to a tally, whose bins are the scratch's key_bins if the key
 * has any. False if the writer got in the way, and then the tally means nothing. While `fussy`, so
 * does an extreme that is moving; otherwise that becomes unknown.
 */
bool srg_add_runs(statreg_live *live, const struct srg_card_figures *figures,
                  struct srg_tally *tally, bool fussy);

/* Adds the totals of `count` counters from `position` on, within one block. False as above. */
bool srg_add_counters(statreg_live *live, const struct srg_live_block *address, size_t position,
                      size_t count, uint64_t *sums);

#endif

/* The slow path's changes to a cell that it has entered. */
#ifndef SRG_CHANGE_H
#define SRG_CHANGE_H

#include "lane/cell.h"
#include "lane/lane.h"

/*
 * Gives the cell's spills, which may then change along with its packed words. `bin` is a
 * histogram's that will change too, or NULL; `plain_count` is as in srg_undo.
 */
struct srg_spills *srg_cell_begin_spill(struct statreg_cell_ *cell, const uint64_t *bin,
                                        uint64_t plain_count);

/* Counts a sample, whose extremes have been seen to. */
void srg_cell_count(uint64_t *words, struct statreg_cell_ *cell, int64_t value, bool with_square);

static inline void srg_cell_add(uint64_t *words, struct statreg_cell_ *cell, int64_t value,
                                bool with_square)
{
    statreg_cell_widen_(words, cell, value);
    srg_cell_count(words, cell, value, with_square);
}

static inline void srg_cell_leave(uint64_t *words)
{
    struct srg_undo *undo = &srg_this_thread()->lane->undo;
    /* Release: the change is whole before a reader in another process stops taking it out. */
    if (undo->cell)
        __atomic_store_n(&undo->cell, NULL, __ATOMIC_RELEASE);
    statreg_leave_(words);
}

#endif

/* Cells, the columns that list them, and the bank protocol between a writer and a publisher. */
#ifndef SRG_BANK_H
#define SRG_BANK_H

#include "registry/state.h"

/* Flags in a cell's `live` word. Any of them sends the inlined update to the slow path. */
#define SRG_CELL_FENCED (UINT64_C(1) << 32) /* the kernel refuses membarrier */
#define SRG_CELL_UNUSED (UINT64_C(1) << 33) /* its key has not yet had an update from this lane */
#define SRG_CELL_SLOW (UINT64_C(1) << 34)   /* its kind has no inlined update for this key */

/*
 * A position in every lane, and the cells that lanes have there. Lanes keep pointing at their
 * cells, so columns and cells are never freed: they pass, emptied, to the next key.
 */
struct srg_column {
    struct statreg_cell_ *cells;
    statreg_registry *registry; /* NULL while spare */
    struct srg_column *next, *next_spare;
    uint32_t position;
    bool has_bins;
};

/* Under the keys lock. NULL if out of memory. */
struct srg_column *srg_column_take(statreg_registry *registry, bool has_bins);
/* Under the keys lock, once the column has no writer and no publisher. */
void srg_column_give_back(struct srg_column *column);

/*
 * The writer's slow path: this thread's cell, with no bank marked busy. Without memory for it,
 * counts a dropped update and returns NULL. `slow` keeps later updates on the slow path.
 */
struct statreg_cell_ *srg_cell_of(const struct srg_state *state, bool slow);
/* Makes sure that the cell has the page for a bin, or else counts a dropped update. */
bool srg_cell_reserve_bin(const struct srg_state *state, struct statreg_cell_ *cell, size_t bin);
/* statreg_enter_ that cannot fail. Returns the bank's offset; end with statreg_leave_. */
uint64_t srg_cell_enter(struct statreg_cell_ *cell);

/* Tells a timer's cell which thread writes it from now on. */
void srg_cell_claim(struct statreg_cell_ *cell, uint64_t source);

/*
 * Moves every finished update of these states into their tallies, with the time that open scopes
 * had run by `now`, a reading from before the call. Under the publish lock.
 */
int srg_banks_collect(struct srg_state *const *states, size_t count, uint64_t now);

/* The sum of the samples not yet collected. It may miss some while a publisher moves them. */
uint64_t srg_column_peek_sum(const struct srg_column *column);

void srg_banks_after_fork(void);

#endif

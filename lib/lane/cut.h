/* The protocol between a cell's writer and its publisher. */
#ifndef SRG_CUT_H
#define SRG_CUT_H

#include "lane/change.h"
#include "lane/ledger.h"
#include "lane/timer.h"

/* Asks the system for the publisher's fence. */
void srg_cuts_start(void);

/*
 * statreg_enter_ that cannot fail, for a cell of this thread's. With `inlined`, later updates may
 * be. Returns the lane's words. End with srg_cell_leave.
 */
uint64_t *srg_cell_enter(struct statreg_cell_ *cell, bool inlined);

/* One publisher's pass over cells, under the publish lock and with their lanes pinned. */
struct srg_cut {
    uint64_t now; /* a reading of the clock from before the pass */
    int error;
    size_t cells, pages; /* in the batch so far */
    unsigned patience;
    bool was_inlined; /* a cell of the batch */
    bool must_sleep;  /* in place of a fence that the system has refused */
};

struct srg_cut srg_cut_begin(uint64_t now);
/* `busy` is the mark of the cell's lane. */
void srg_cut_cell(struct srg_cut *cut, struct statreg_cell_ *cell, bool is_timer,
                  const uint64_t *busy, struct srg_ledger *ledger);
/* Every finished update of those cells is then in its ledger, unless this fails. -EAGAIN asks for
 * another pass. */
int srg_cut_end(struct srg_cut *cut);

/* With a live file, after a collection: notes the cells that it had to hold back. */
void srg_cuts_before_fork(void);
/* Empties the cells that vanished threads were writing, and tells how many samples each had. */
void srg_cuts_after_fork(void (*discarded)(statreg_registry *registry, uint64_t count));

#endif

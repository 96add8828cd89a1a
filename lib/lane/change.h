/* The slow path's changes to a cell that it has entered. */
#ifndef SRG_CHANGE_H
#define SRG_CHANGE_H

#include <statreg/handle.h>

#include "lane/lane.h"

/* Must come before the cell's carries or more than one of its bins change. */
static inline void srg_cell_save(const struct statreg_cell_ *cell, const uint64_t *bin,
                                 uint64_t plain_count)
{
    struct srg_undo *undo = &srg_this_thread()->lane->undo;
    *undo = (struct srg_undo){NULL, *cell->carries, bin, bin ? *bin : 0, plain_count};
    /* Release: pairs with a reader in another process. */
    __atomic_store_n(&undo->cell, cell, __ATOMIC_RELEASE);
    statreg_order_stores_();
}

static inline void srg_cell_leave(uint64_t *words)
{
    statreg_leave_(words);
    struct srg_undo *undo = &srg_this_thread()->lane->undo;
    if (undo->cell)
        __atomic_store_n(&undo->cell, NULL, __ATOMIC_RELEASE);
}

static inline void srg_cell_add_to_sum(struct statreg_cell_ *cell, int64_t value)
{
    if (__builtin_add_overflow(cell->sum, value, &cell->sum))
        cell->carries->sum += (value >> 63) | 1;
}

static inline void srg_cell_add(uint64_t *words, struct statreg_cell_ *cell, int64_t value,
                                bool with_square)
{
    __uint128_t squares = (__uint128_t)cell->squares[1] << 64 | cell->squares[0];
    bool carries = with_square && __builtin_add_overflow(
                                      squares, (__uint128_t)((__int128_t)value * value), &squares);
    int64_t sum;
    if (carries || __builtin_add_overflow(cell->sum, value, &sum))
        srg_cell_save(cell, NULL, 0);
    statreg_cell_widen_(words, cell, value);
    srg_cell_add_to_sum(cell, value);
    cell->squares[0] = (uint64_t)squares;
    cell->squares[1] = (uint64_t)(squares >> 64);
    if (carries)
        cell->carries->squares++;
    statreg_cell_count_(cell, cell->count + 1);
}

#endif

#include "lane/change.h"

struct srg_spills *srg_cell_begin_spill(struct statreg_cell_ *cell, const uint64_t *bin,
                                        uint64_t plain_count)
{
    struct srg_undo *undo = &srg_this_thread()->lane->undo;
    *undo = (struct srg_undo){.packed = cell->packed,
                              .squares = {cell->squares[0], cell->squares[1]},
                              .spills = cell->annex->spills,
                              .bin = bin,
                              .bin_word = bin ? *bin : 0,
                              .plain_count = plain_count};
    /* Release: pairs with a reader in another process. */
    __atomic_store_n(&undo->cell, cell, __ATOMIC_RELEASE);
    cell->has_spilled = true;
    statreg_order_stores_();
    return &cell->annex->spills;
}

void srg_cell_count(uint64_t *words, struct statreg_cell_ *cell, int64_t value, bool with_square)
{
    uint64_t packed = cell->packed;
    if (statreg_plus_sample_(&packed, value)) {
        if (with_square)
            statreg_cell_square_(words, cell, value);
        __atomic_store_n(&cell->packed, packed, __ATOMIC_RELAXED);
        return;
    }
    struct srg_spills *spills = srg_cell_begin_spill(cell, NULL, 0);
    spills->totals =
        srg_totals_plus(srg_totals_with_word(spills->totals, cell->packed), 1, (__uint128_t)value);
    cell->packed = 0;
    if (!with_square)
        return;
    __uint128_t squares = (__uint128_t)spills->squares[1] << 64 | spills->squares[0];
    __uint128_t more = srg_squares_in(cell->squares[0], cell->squares[1]) +
                       (__uint128_t)((__int128_t)value * value);
    spills->squares[2] += __builtin_add_overflow(squares, more, &squares);
    spills->squares[0] = (uint64_t)squares;
    spills->squares[1] = (uint64_t)(squares >> 64);
    cell->squares[0] = cell->squares[1] = 0;
}

#include "lane/cell.h"

#include "lane/pool.h"
#include "lane/words.h"

_Static_assert(sizeof(struct srg_annex) == 3 * sizeof(uint64_t), "it is a piece of the pool");
_Static_assert(sizeof(struct srg_parcel) <= 64 * sizeof(uint64_t), "it is a piece of the pool");

bool srg_cell_init(struct statreg_cell_ *cell, statreg_registry *registry, bool binned)
{
    struct srg_annex *annex = srg_pool_take(SRG_3_WORDS);
    if (!annex)
        return false;
    annex->registry = registry;
    __atomic_store_n(&cell->state, binned ? SRG_BINNED : 0, __ATOMIC_RELAXED);
    /* Release: this shows that the cell is ready, and a fork may copy it between any two steps. */
    __atomic_store_n(&cell->carries, &annex->carries, __ATOMIC_RELEASE);
    return true;
}

SRG_READS_LIVE_WORDS void srg_cell_read(struct statreg_cell_ *cell, bool binned,
                                        struct srg_tally *tally, uint64_t *bins)
{
    const volatile struct statreg_cell_ *live = cell;
    const volatile struct statreg_carries_ *carries = live->carries;
    *tally = (struct srg_tally){
        .count = live->count,
        .sum = (__int128_t)(((__uint128_t)carries->sum << 64) + (__uint128_t)live->sum),
        .min = live->min,
        .max = live->max,
        .squares = {{live->squares[0], live->squares[1], carries->squares}},
    };
    if (binned)
        srg_bins_read(cell, tally, bins);
}

static void empty_figures(volatile struct statreg_cell_ *cell, bool binned)
{
    cell->count = 0;
    cell->sum = 0;
    cell->min = INT64_MAX;
    cell->max = INT64_MIN;
    if (!binned)
        srg_zero_words((void *)cell->squares, 2);
    /* Other threads' annexes are on the same cache line, so it is seldom written. */
    if (cell->carries->sum || cell->carries->squares)
        srg_zero_words(cell->carries, 2);
}

void srg_cell_empty(struct statreg_cell_ *cell, bool binned)
{
    if (binned)
        srg_bins_clear(cell);
    empty_figures(cell, binned);
}

void srg_parcel_fill(struct srg_parcel *parcel, struct statreg_cell_ *cell, bool binned)
{
    parcel->cell.count = cell->count;
    parcel->cell.sum = cell->sum;
    parcel->cell.min = cell->min;
    parcel->cell.max = cell->max;
    parcel->cell.carries = &parcel->carries;
    parcel->carries = *cell->carries;
    if (binned) {
        srg_bins_copy(&parcel->cell, cell);
    } else {
        parcel->cell.squares[0] = cell->squares[0];
        parcel->cell.squares[1] = cell->squares[1];
    }
}

void srg_parcel_empty(struct srg_parcel *parcel, bool binned, bool was_filled)
{
    if (was_filled)
        srg_cell_empty(&parcel->cell, binned);
    if (binned)
        srg_bins_free(&parcel->cell);
}

void srg_cell_free(struct statreg_cell_ *cell)
{
    if (!cell->carries)
        return;
    bool binned = cell->state & SRG_BINNED;
    struct srg_parcel *parcel = srg_parcel_in(cell->state);
    if (parcel) {
        srg_parcel_empty(parcel, binned, srg_parcel_is_full(cell->state));
        srg_pool_give(SRG_64_WORDS, parcel);
    }
    srg_cell_empty(cell, binned);
    if (binned)
        srg_bins_free(cell);
    srg_pool_give(SRG_3_WORDS, cell->carries);
    srg_zero_words(cell, SRG_CELL_WORDS);
}

#include "lane/cell.h"

#include "lane/pool.h"
#include "lane/words.h"

_Static_assert(sizeof(struct srg_annex) <= 8 * sizeof(uint64_t), "it is a piece of the pool");
_Static_assert(sizeof(struct srg_parcel) <= 64 * sizeof(uint64_t), "it is a piece of the pool");

bool srg_cell_init(struct statreg_cell_ *cell, statreg_registry *registry, bool binned)
{
    struct srg_annex *annex = srg_pool_take(SRG_8_WORDS);
    if (!annex)
        return false;
    annex->registry = registry;
    __atomic_store_n(&cell->state, binned ? SRG_BINNED : 0, __ATOMIC_RELAXED);
    /* Release: this shows that the cell is ready, and a fork may copy it between any two steps. */
    __atomic_store_n(&cell->annex, annex, __ATOMIC_RELEASE);
    return true;
}

SRG_READS_LIVE_WORDS void srg_cell_read(struct statreg_cell_ *cell, bool binned,
                                        struct srg_tally *tally, uint64_t *bins)
{
    const volatile struct statreg_cell_ *live = cell;
    struct srg_spills spills = {0};
    if (live->has_spilled)
        spills = *(const volatile struct srg_spills *)&live->annex->spills;
    const struct srg_totals totals = srg_totals_with_word(spills.totals, live->packed);
    /* Member by member, since zeroing the whole struct would cost as much as all the rest. */
    tally->count = totals.count;
    tally->sum = (__int128_t)srg_totals_sum(totals);
    tally->min = live->min;
    tally->max = live->max;
    tally->bins = NULL;
    tally->source = tally->first_bin = tally->bin_count = 0;
    tally->unknown = (struct statreg_unknown){0};
    tally->saturation_counted = false;
    __uint128_t squares = binned ? 0 : srg_squares_in(live->squares[0], live->squares[1]);
    tally->squares = (struct srg_wide){{(uint64_t)squares, (uint64_t)(squares >> 64)}};
    if (live->has_spilled)
        srg_wide_increase(&tally->squares, &(struct srg_wide){{spills.squares[0], spills.squares[1],
                                                               spills.squares[2]}});
    if (binned)
        srg_bins_read(cell, tally, bins);
}

static void empty_figures(volatile struct statreg_cell_ *cell, bool binned)
{
    cell->packed = 0;
    cell->min = INT64_MAX;
    cell->max = INT64_MIN;
    if (!binned)
        srg_zero_words((void *)cell->squares, 2);
    if (cell->has_spilled)
        srg_zero_words(&cell->annex->spills, sizeof(struct srg_spills) / sizeof(uint64_t));
    cell->has_spilled = false;
}

void srg_cell_empty(struct statreg_cell_ *cell, bool binned)
{
    if (binned)
        srg_bins_clear(cell);
    empty_figures(cell, binned);
}

void srg_parcel_fill(struct srg_parcel *parcel, struct statreg_cell_ *cell, bool binned)
{
    parcel->cell.packed = cell->packed;
    parcel->cell.min = cell->min;
    parcel->cell.max = cell->max;
    parcel->cell.annex = &parcel->annex;
    if ((parcel->cell.has_spilled = cell->has_spilled))
        parcel->annex.spills = cell->annex->spills;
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
    if (!cell->annex)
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
    srg_pool_give(SRG_8_WORDS, cell->annex);
    srg_zero_words(cell, SRG_CELL_WORDS);
}

/* The memory of multi-word stats: columns, their cells, and the cells' banks and pages. */
#include "lane/cells.h"

#include <stdlib.h>
#include <string.h>

#include "lane/lane.h"
#include "registry/drop.h"

enum {
    CACHE_LINE = 64,
    BANK_BINS_SIZE = STATREG_PAGE_BINS_ * sizeof(uint64_t),
    PAGE_POINTERS_SIZE = (STATREG_CELL_PAGES_ * sizeof(void *) / CACHE_LINE + 1) * CACHE_LINE,
};

_Static_assert(SRG_FIRST_BANK == 64 && SRG_SECOND_BANK == 128, "statreg_bin_at_ relies on these");

static struct srg_column *all_columns;
static struct srg_column *spare_columns[2]; /* without bins, with bins */
static uint32_t next_position = 1;          /* a zeroed handle finds no cell at position 0 */
static uint64_t new_cell_flags;

static struct srg_column *first_column(void)
{
    /* Acquire: pairs with srg_column_take. */
    return __atomic_load_n(&all_columns, __ATOMIC_ACQUIRE);
}

static uint64_t *page_at(struct statreg_cell_ *cell, size_t number)
{
    /* Acquire: pairs with srg_cell_reserve_bin, which zeroed the page. */
    return __atomic_load_n(&statreg_pages_(cell)[number], __ATOMIC_ACQUIRE);
}

static size_t page_count(const struct srg_column *column)
{
    return column->has_bins ? STATREG_CELL_PAGES_ : 0;
}

struct srg_column *srg_column_take(statreg_registry *registry, bool has_bins)
{
    struct srg_column *column = spare_columns[has_bins];
    if (column) {
        spare_columns[has_bins] = column->next_spare;
    } else {
        if (next_position == 0 || !(column = calloc(1, sizeof *column)))
            return NULL;
        column->position = next_position++;
        column->has_bins = has_bins;
        column->next = all_columns;
        /* Release: pairs with first_column. */
        __atomic_store_n(&all_columns, column, __ATOMIC_RELEASE);
    }
    column->registry = registry;
    return column;
}

void srg_column_give_back(struct srg_column *column)
{
    for (struct statreg_cell_ *cell = srg_first_cell(column); cell; cell = cell->next) {
        for (size_t number = 0; number < page_count(column); number++) {
            free(page_at(cell, number));
            statreg_pages_(cell)[number] = NULL;
        }
        srg_bank_empty(column, cell, SRG_FIRST_BANK);
        srg_bank_empty(column, cell, SRG_SECOND_BANK);
        cell->held = cell->detail_count = 0;
        __atomic_fetch_or(&cell->live, SRG_CELL_UNUSED, __ATOMIC_RELAXED);
    }
    column->registry = NULL;
    column->next_spare = spare_columns[column->has_bins];
    spare_columns[column->has_bins] = column;
}

static struct statreg_cell_ *new_cell(struct srg_column *column)
{
    size_t size = sizeof(struct statreg_cell_) + (column->has_bins ? PAGE_POINTERS_SIZE : 0);
    struct statreg_cell_ *cell = aligned_alloc(CACHE_LINE, size);
    if (!cell)
        return NULL;
    memset(cell, 0, size);
    srg_bank_empty(column, cell, SRG_FIRST_BANK);
    srg_bank_empty(column, cell, SRG_SECOND_BANK);
    cell->live =
        SRG_FIRST_BANK | SRG_CELL_UNUSED | __atomic_load_n(&new_cell_flags, __ATOMIC_RELAXED);
    /* Release: pairs with srg_first_cell. */
    while (!__atomic_compare_exchange_n(&column->cells, &cell->next, cell, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    return cell;
}

struct statreg_cell_ *srg_cell_of(const struct srg_state *state, bool slow)
{
    uint64_t *word = srg_lane_cell(state->column->position);
    struct statreg_cell_ *cell = !word   ? NULL
                                 : *word ? statreg_cell_in_(*word)
                                         : new_cell(state->column);
    if (!cell) {
        srg_drop(state->registry, SRG_DROP_NO_MEMORY, 1);
        return NULL;
    }
    *word = (uintptr_t)cell + statreg_live_offset_(cell) / 8;
    statreg_leave_(cell);
    if (__atomic_load_n(&cell->live, __ATOMIC_RELAXED) & SRG_CELL_UNUSED) {
        __atomic_fetch_and(&cell->live, ~(SRG_CELL_UNUSED | SRG_CELL_SLOW), __ATOMIC_RELAXED);
        __atomic_fetch_or(&cell->live, slow ? SRG_CELL_SLOW : 0, __ATOMIC_RELAXED);
    }
    return cell;
}

bool srg_cell_reserve_bin(const struct srg_state *state, struct statreg_cell_ *cell, size_t bin)
{
    size_t number = bin / STATREG_PAGE_BINS_;
    if (statreg_pages_(cell)[number])
        return true;
    uint64_t *page = aligned_alloc(CACHE_LINE, 2 * (size_t)BANK_BINS_SIZE);
    if (!page) {
        srg_drop(state->registry, SRG_DROP_NO_MEMORY, 1);
        return false;
    }
    memset(page, 0, 2 * (size_t)BANK_BINS_SIZE);
    /* Release: pairs with page_at. */
    __atomic_store_n(&statreg_pages_(cell)[number], page, __ATOMIC_RELEASE);
    return true;
}

/* A region's warm-ups and work leave the count alone. */
SRG_READS_LIVE_WORDS bool srg_bank_is_empty(struct statreg_cell_ *cell, uint64_t offset)
{
    const volatile struct statreg_bank_ *bank = statreg_bank_at_(cell, offset);
    return !(bank->count || bank->squares[0] || bank->squares[1] || bank->squares[2]);
}

bool srg_cell_is_empty(struct statreg_cell_ *cell)
{
    return srg_bank_is_empty(cell, SRG_FIRST_BANK) && srg_bank_is_empty(cell, SRG_SECOND_BANK);
}

struct srg_tally srg_bank_read(const struct srg_column *column, struct statreg_cell_ *cell,
                               uint64_t offset, uint64_t *bins)
{
    const struct statreg_bank_ *bank = statreg_bank_at_(cell, offset);
    struct srg_tally tally = {
        .count = bank->count,
        .sum = bank->sum_carry * ((__int128_t)1 << 64) + bank->sum,
        .min = bank->min,
        .max = bank->max,
        .squares = {{bank->squares[0], bank->squares[1], bank->squares[2]}},
        .bins = bins,
    };
    for (uint32_t number = 0; number < page_count(column); number++) {
        uint64_t *page = page_at(cell, number);
        if (!page)
            continue;
        if (tally.bin_count == 0)
            tally.first_bin = (uint16_t)(number * STATREG_PAGE_BINS_);
        uint32_t start = number * STATREG_PAGE_BINS_ - tally.first_bin;
        memset(&bins[tally.bin_count], 0, (start - tally.bin_count) * sizeof *bins);
        memcpy(&bins[start], statreg_bin_at_(page, offset, 0), BANK_BINS_SIZE);
        tally.bin_count = (uint16_t)(start + STATREG_PAGE_BINS_);
    }
    srg_tally_trim(&tally);
    return tally;
}

void srg_bank_empty(const struct srg_column *column, struct statreg_cell_ *cell, uint64_t offset)
{
    *statreg_bank_at_(cell, offset) = (struct statreg_bank_){.min = INT64_MAX, .max = INT64_MIN};
    for (size_t number = 0; number < page_count(column); number++) {
        uint64_t *page = page_at(cell, number);
        if (page)
            memset(statreg_bin_at_(page, offset, 0), 0, BANK_BINS_SIZE);
    }
}

SRG_READS_LIVE_WORDS uint64_t srg_column_peek_sum(const struct srg_column *column)
{
    uint64_t sum = 0;
    for (const volatile struct statreg_cell_ *cell = srg_first_cell(column); cell;
         cell = cell->next)
        sum += (uint64_t)cell->banks[0].sum + (uint64_t)cell->banks[1].sum;
    return sum;
}

void srg_columns_fence_all(void)
{
    __atomic_store_n(&new_cell_flags, SRG_CELL_FENCED, __ATOMIC_RELAXED);
    for (const struct srg_column *column = first_column(); column; column = column->next)
        for (struct statreg_cell_ *cell = srg_first_cell(column); cell; cell = cell->next)
            __atomic_fetch_or(&cell->live, SRG_CELL_FENCED, __ATOMIC_RELAXED);
}

/* A bank that is busy in a forked child was left half written by a thread that is gone. */
void srg_banks_after_fork(void)
{
    for (const struct srg_column *column = first_column(); column; column = column->next) {
        for (struct statreg_cell_ *cell = srg_first_cell(column); cell; cell = cell->next) {
            if (cell->opened && cell != srg_own_cell(column->position))
                cell->opened = 0; /* that scope will never end */
            if (cell->busy) {
                srg_drop(column->registry, SRG_DROP_FORK,
                         statreg_bank_at_(cell, cell->busy)->count);
                srg_bank_empty(column, cell, cell->busy);
                cell->busy = 0;
            }
            /* A credit stands only while the sample that it will be taken off can still come. */
            if (cell->credited && !cell->opened && srg_cell_is_empty(cell))
                cell->credited = 0;
        }
    }
}

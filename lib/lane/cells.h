/* What bank.c needs of column.c. */
#ifndef SRG_COLUMN_H
#define SRG_COLUMN_H

#include "lane/bank.h"

enum {
    SRG_FIRST_BANK = offsetof(struct statreg_cell_, banks[0]),
    SRG_SECOND_BANK = offsetof(struct statreg_cell_, banks[1]),
};

static inline struct statreg_cell_ *srg_first_cell(const struct srg_column *column)
{
    /* Acquire: pairs with the push in new_cell, which follows the cell's initialisation. */
    return column ? __atomic_load_n(&column->cells, __ATOMIC_ACQUIRE) : NULL;
}

/* From now on every writer uses a real fence. */
void srg_columns_fence_all(void);

/* These may overlap the writer and the publisher. */
bool srg_bank_is_empty(struct statreg_cell_ *cell, uint64_t offset);
bool srg_cell_is_empty(struct statreg_cell_ *cell);

/* Describes an idle bank. The tally borrows `bins`, which has room for SRG_MAX_BINS. */
struct srg_tally srg_bank_read(const struct srg_column *column, struct statreg_cell_ *cell,
                               uint64_t offset, uint64_t *bins);
void srg_bank_empty(const struct srg_column *column, struct statreg_cell_ *cell, uint64_t offset);

#endif

/*
 * Aligned columns for a terminal. No row is stored: add every row once with `out` NULL, which
 * measures them, then set `out` and add them again.
 */
#ifndef SRG_EXPORT_GRID_H
#define SRG_EXPORT_GRID_H

#include <statreg/format.h>

#include "export/units.h"
#include "export/value.h"

enum {
    SRG_GRID_COLUMNS = 19
};

struct srg_grid {
    struct srg_output *out;
    struct statreg_column columns[SRG_GRID_COLUMNS];
};

struct srg_row {
    const char *prefix;                  /* starts the first cell; ASCII */
    const char *cells[SRG_GRID_COLUMNS]; /* may hold users' text; NULL is a blank */
    char numbers[SRG_GRID_COLUMNS][SRG_NUMBER_MAX];
};

/* Leaves all but the first cell blank. */
void srg_row_start(struct srg_row *row, const char *prefix, const char *first);
/* Rounded for reading, unless it is whole and `unit` is NULL; or "-" if it is undefined. */
void srg_row_set(struct srg_row *row, size_t column, struct srg_value value,
                 const struct srg_unit *unit);
/* Such as "12.5%", or "-" if `whole` is 0. */
void srg_row_set_percent(struct srg_row *row, size_t column, double part, double whole);

/* `cells` holds `count` of them, as in a row. */
void srg_grid_add(struct srg_grid *grid, const char *prefix, const char *const *cells,
                  size_t count);

static inline void srg_grid_add_row(struct srg_grid *grid, const struct srg_row *row)
{
    srg_grid_add(grid, row->prefix, row->cells, SRG_GRID_COLUMNS);
}

#endif

/*
 * Aligned columns for a terminal. No row is stored: add every row once with `out` NULL, which
 * measures them, then set `out` and add them again.
 */
#ifndef SRG_EXPORT_GRID_H
#define SRG_EXPORT_GRID_H

#include <statreg/format.h>

#include "export/output.h"

enum {
    SRG_GRID_COLUMNS = 18
};

struct srg_grid {
    struct srg_output *out;
    struct statreg_column columns[SRG_GRID_COLUMNS];
};

/* `cells` may hold users' text, and NULL for a blank. `prefix`, in ASCII, starts the first. */
void srg_grid_add(struct srg_grid *grid, const char *prefix, const char *const *cells,
                  size_t count);

/* A cell such as "12.5%", or "-" if `whole` is 0. Writes as the functions of export/number.h do. */
char *srg_format_share(char *to, double part, double whole);

#endif

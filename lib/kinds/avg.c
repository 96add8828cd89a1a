#include <math.h>

#include "kinds/kinds.h"

void srg_record_avg(const struct statreg_entry *entry, int64_t value, uint64_t index)
{
    struct statreg_cell_ *cell = srg_cell_of(entry->state, false);
    (void)index;
    if (!cell)
        return;
    statreg_bank_add_(statreg_bank_at_(cell, srg_cell_enter(cell)), value);
    statreg_leave_(cell);
}

int statreg_avg_open(statreg_avg *avg, statreg_registry *registry, const char *name,
                     const struct statreg_options *options)
{
    return srg_open_handle(&avg->handle, registry, STATREG_AVG, name, options);
}

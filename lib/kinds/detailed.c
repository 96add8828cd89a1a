/* The total is a bank's sum, and each detail one of its bins. */
#include "kinds/kinds.h"

void srg_record_detailed(const struct statreg_entry *entry, int64_t value, uint64_t index)
{
    struct statreg_cell_ *cell = srg_cell_of(entry->state, false);
    if (!cell)
        return;
    size_t named = srg_entry_options(entry)->detail_count;
    if (cell->detail_count < named) {
        for (size_t bin = 0; bin < named; bin += STATREG_PAGE_BINS_)
            if (!srg_cell_reserve_bin(entry->state, cell, bin))
                return;
        cell->detail_count = named;
    }

    uint64_t offset = srg_cell_enter(cell);
    if (index < named)
        *statreg_bin_at_(statreg_pages_(cell)[index / STATREG_PAGE_BINS_], offset, index) +=
            (uint64_t)value;
    statreg_bank_add_(statreg_bank_at_(cell, offset), value);
    statreg_leave_(cell);
}

int statreg_detailed_open(statreg_detailed *detailed, statreg_registry *registry, const char *name,
                          const struct statreg_options *options)
{
    return srg_open_handle(&detailed->handle, registry, STATREG_DETAILED, name, options);
}

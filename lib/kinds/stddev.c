#include "kinds/kinds.h"

void srg_record_stddev(const struct statreg_entry *entry, int64_t value, uint64_t index)
{
    struct statreg_cell_ *cell = srg_cell_of(entry);
    (void)index;
    if (!cell)
        return;
    srg_state_offer_first_sample(entry->state, value);
    uint64_t *words = srg_cell_enter(cell, true);
    srg_cell_add(words, cell, value, true);
    srg_cell_leave(words);
}

int statreg_stddev_open(statreg_stddev *stddev, statreg_registry *registry, const char *name,
                        const struct statreg_options *options)
{
    return srg_open_handle(&stddev->handle, registry, STATREG_STDDEV, name, options);
}

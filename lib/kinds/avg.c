#include "kinds/kinds.h"

void srg_record_avg(const struct statreg_entry *entry, int64_t value, uint64_t index)
{
    uint64_t *words = srg_word_of(entry, entry->position);
    (void)index;
    if (words)
        srg_packed_record((struct srg_packed *)words, &srg_this_thread()->lane->journal, value);
}

int statreg_avg_open(statreg_avg *avg, statreg_registry *registry, const char *name,
                     const struct statreg_options *options)
{
    return srg_open_handle(&avg->handle, registry, STATREG_AVG, name, options);
}

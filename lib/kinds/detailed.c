/* Each detail is a word like a counter's, and the total is their sum. */
#include "kinds/kinds.h"

void srg_record_detailed(const struct statreg_entry *entry, int64_t value, uint64_t index)
{
    const struct srg_track *track = &entry->state->track;
    size_t part = index < srg_parts_named(track->parts) ? index + 1 : 0;
    uint64_t *word = srg_word_of(entry, srg_part_position(track, part));
    if (word)
        statreg_bump_(word, (uint64_t)value);
}

int statreg_detailed_open(statreg_detailed *detailed, statreg_registry *registry, const char *name,
                          const struct statreg_options *options)
{
    return srg_open_handle(&detailed->handle, registry, STATREG_DETAILED, name, options);
}

/* What the inlined updates call, and a real symbol for each of them. */
#define STATREG_PUBLIC_UPDATE_
#include <statreg/group.h>

#include "kinds/kinds.h"
#include "lane/collect.h"
#include "registry/registry.h"
#include "registry/value.h"
#include "snapshot/decimals.h"
#include "snapshot/kinds.h"

static srg_recorder *const recorders[] = {
    [STATREG_COUNTER] = srg_record_counter,     [STATREG_GAUGE] = srg_record_gauge,
    [STATREG_REAL_GAUGE] = srg_record_gauge,    [STATREG_AVG] = srg_record_avg,
    [STATREG_STDDEV] = srg_record_stddev,       [STATREG_DETAILED] = srg_record_detailed,
    [STATREG_HISTOGRAM] = srg_record_histogram, [STATREG_REGION] = srg_record_region,
};

uint64_t *srg_word_of(const struct statreg_entry *entry, size_t position)
{
    uint64_t *word = srg_own_word(position);
    if (!word)
        srg_drop(entry->state->registry, SRG_DROP_NO_MEMORY, 1);
    return word;
}

struct statreg_cell_ *srg_cell_of(const struct statreg_entry *entry)
{
    const struct srg_state *state = entry->state;
    struct statreg_cell_ *cell = (struct statreg_cell_ *)srg_word_of(entry, entry->position);
    if (!cell || cell->annex ||
        srg_cell_init(cell, state->registry, state->track.shape == SRG_BINNED_CELL))
        return cell;
    srg_drop(state->registry, SRG_DROP_NO_MEMORY, 1);
    return NULL;
}

void statreg_record_slowly_(const struct statreg_handle *handle, int64_t value, uint64_t index,
                            intptr_t mirror_offset)
{
    const struct statreg_entry *entry = handle->entry_;
    struct srg_thread *thread = srg_this_thread();
    if (thread->lane)
        statreg_leave_(thread->view.arrays.words);
    if (mirror_offset && !thread->mirror)
        srg_lane_mirror(mirror_offset);
    if (entry)
        recorders[srg_entry_kind(entry)](entry, value, index);
}

bool statreg_try_any_kind_(int kind, const struct statreg_handle *handle, uint64_t gate,
                           int64_t value, uint64_t index)
{
    return statreg_try_kind_(kind, handle, gate, value, index);
}

int64_t statreg_probe_total_(const struct statreg_handle *handle)
{
    const struct statreg_entry *entry = handle->entry_;
    if (!entry)
        return -1;
    enum statreg_kind kind = srg_entry_kind(entry);
    int64_t total = kind == STATREG_COUNTER || srg_kinds[kind].is_gauge
                        ? srg_entry_word(entry)
                        : (int64_t)srg_peek_sum(&entry->state->track);
    uint64_t decimals = srg_entry_options(entry)->decimals;
    return decimals ? statreg_real_bits_(srg_real_of_steps(total, decimals)) : total;
}

int64_t statreg_clock_stepped_back_(const struct statreg_handle *handle)
{
    if (handle->entry_)
        srg_drop(srg_entry_registry(handle->entry_), SRG_DROP_CLOCK, 1);
    return 0;
}

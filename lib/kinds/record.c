/* What the inlined updates call, and a real symbol for each of them. */
#define STATREG_PUBLIC_UPDATE_
#include <statreg/group.h>

#include "kinds/kinds.h"
#include "lane/lane.h"
#include "registry/registry.h"
#include "snapshot/kinds.h"

static srg_recorder *const recorders[] = {
    [STATREG_COUNTER] = srg_record_counter,     [STATREG_GAUGE] = srg_record_gauge,
    [STATREG_REAL_GAUGE] = srg_record_gauge,    [STATREG_AVG] = srg_record_avg,
    [STATREG_STDDEV] = srg_record_stddev,       [STATREG_DETAILED] = srg_record_detailed,
    [STATREG_HISTOGRAM] = srg_record_histogram, [STATREG_REGION] = srg_record_region,
};

void statreg_record_slowly_(const struct statreg_handle *handle, int64_t value, uint64_t index,
                            intptr_t mirror_offset)
{
    const struct statreg_entry *entry = handle->entry_;
    if (mirror_offset && !srg_this_thread()->mirror)
        srg_lane_mirror(mirror_offset);
    if (entry)
        recorders[srg_entry_kind(entry)](entry, value, index);
}

static int64_t counter_total(const struct statreg_entry *entry)
{
    struct srg_lane *lane = srg_this_lane();
    if (!lane)
        return -1;
    uint64_t total;
    srg_epoch_begin(&lane->epoch);
    srg_block_totals(entry->block, entry->position, 1, &total);
    srg_epoch_end(&lane->epoch);
    return (int64_t)total;
}

SRG_READS_LIVE_WORDS int64_t statreg_probe_total_(const struct statreg_handle *handle)
{
    const struct statreg_entry *entry = handle->entry_;
    if (!entry)
        return -1;
    if (srg_entry_kind(entry) == STATREG_COUNTER)
        return counter_total(entry);
    const volatile struct srg_state *state = entry->state;
    if (srg_kinds[srg_entry_kind(entry)].is_gauge)
        return state->words.value;
    return (int64_t)((uint64_t)state->total.sum + srg_column_peek_sum(state->column));
}

int64_t statreg_clock_stepped_back_(const struct statreg_handle *handle)
{
    if (handle->entry_)
        srg_drop(srg_entry_registry(handle->entry_), SRG_DROP_CLOCK, 1);
    return 0;
}

/* How each kind is recorded, whatever made the inlined update fail. */
#ifndef SRG_RECORDING_H
#define SRG_RECORDING_H

#include "lane/cut.h"
#include "registry/registry.h"

typedef void srg_recorder(const struct statreg_entry *entry, int64_t value, uint64_t index);

srg_recorder srg_record_counter, srg_record_gauge, srg_record_avg, srg_record_stddev,
    srg_record_detailed, srg_record_histogram, srg_record_region;

/* This thread's word of a key. Without memory for it, counts a dropped update and gives NULL. */
uint64_t *srg_word_of(const struct statreg_entry *entry, size_t position);
/* The same for its cell, which is not yet entered. */
struct statreg_cell_ *srg_cell_of(const struct statreg_entry *entry);

/* srg_watch_add, for a pattern that has yet to get its `update`. */
statreg_watch *srg_watch_new(statreg_registry *registry, enum statreg_kind kind, const char *name,
                             const struct statreg_options *options, statreg_watch pattern);

#endif

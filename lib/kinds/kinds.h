/* How each kind is recorded, whatever made the inlined update fail. */
#ifndef SRG_RECORDING_H
#define SRG_RECORDING_H

#include "lane/bank.h"
#include "registry/registry.h"

typedef void srg_recorder(const struct statreg_entry *entry, int64_t value, uint64_t index);

srg_recorder srg_record_counter, srg_record_gauge, srg_record_avg, srg_record_stddev,
    srg_record_detailed, srg_record_histogram, srg_record_region;

#endif

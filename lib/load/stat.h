/* The stats of a JSON snapshot, as docs/formats.md specifies them. */
#ifndef SRG_LOAD_STAT_H
#define SRG_LOAD_STAT_H

#include <statreg/exemplar.h>

#include "store.h"
#include "value.h"

/* The stats so far, and room for the arrays of the next. Its strings belong to the JSON value. */
struct srg_stats {
    struct srg_store store;
    struct statreg_stat stat;
    struct statreg_options options;
    struct statreg_label labels[STATREG_MAX_LABELS];
    const char *details[STATREG_MAX_BUCKETS];
    int64_t bounds[STATREG_MAX_BUCKETS - 1];
    uint64_t bins[SRG_MOST_ITEMS];
    struct statreg_exemplar exemplars[STATREG_MAX_EXEMPLARS];
};

/* Adds a stat to the store, or sets its fault. */
void srg_read_stat(struct srg_stats *reading, const struct srg_value *value);

#endif

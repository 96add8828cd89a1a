#ifndef SRG_SNAPSHOT_H
#define SRG_SNAPSHOT_H

#include "snapshot/catalog.h"
#include "snapshot/kind.h"

/* A stat that is not a counter. Its bins are in the snapshot's pool, which may move. */
struct srg_record {
    struct srg_figures figures;
    size_t pool_index;
    const struct srg_about *about;
};

struct statreg_snapshot {
    struct statreg_snapshot_info info;
    struct srg_catalog *catalog;
    int64_t *values;            /* of counters, by place */
    struct srg_record *records; /* by index in the catalog's states */
    uint64_t *pool;
    size_t value_room, record_room, pool_room;
};

/* The stat at `index` is a counter. */
static inline int64_t srg_snapshot_counter(const statreg_snapshot *snapshot, size_t index)
{
    return snapshot->values[snapshot->catalog->places[index]];
}

/* Makes room without changing what the snapshot shows. */
bool srg_snapshot_reserve(statreg_snapshot *snapshot, size_t values, size_t records, size_t bins);

#endif

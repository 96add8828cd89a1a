#ifndef SRG_SNAPSHOT_H
#define SRG_SNAPSHOT_H

#include "snapshot/catalog.h"
#include "snapshot/exemplars.h"
#include "snapshot/record.h"

/*
 * Zeroed is empty. The catalog says where each stat's figures are. So a publish can keep counters
 * in the order of the lanes rather than of the keys, and read and write memory in sequence.
 */
struct statreg_snapshot {
    struct statreg_snapshot_info info;
    struct srg_catalog *catalog;
    int64_t *values;            /* of counters */
    struct srg_record *records; /* of all other stats */
    size_t value_room, record_room;
    struct srg_exemplars exemplars;
};

/* The stat at `index` is a counter. */
static inline int64_t srg_snapshot_counter(const statreg_snapshot *snapshot, size_t index)
{
    return snapshot->values[snapshot->catalog->indexes[index]];
}

/* Makes room without changing what the snapshot shows. False if out of memory. */
bool srg_snapshot_reserve(statreg_snapshot *snapshot, size_t values, size_t records);

/* Takes over a reference to the catalog. */
void srg_snapshot_set_catalog(statreg_snapshot *snapshot, struct srg_catalog *catalog);

/* Describes the stat of a key whose figures are at `index` of the values or the records. */
void srg_snapshot_describe(const statreg_snapshot *snapshot, const struct srg_key *key,
                           uint32_t index, struct statreg_stat *stat);

/* Frees what it holds, and leaves it empty. */
void srg_snapshot_clear(statreg_snapshot *snapshot);

#endif

#include "snapshot/snapshot.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"

statreg_snapshot *statreg_snapshot_new(void)
{
    statreg_snapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot)
        srg_no_memory();
    return snapshot;
}

void statreg_snapshot_free(statreg_snapshot *snapshot)
{
    if (!snapshot)
        return;
    srg_catalog_replace(&snapshot->catalog, NULL);
    free(snapshot->values);
    free(snapshot->records);
    free(snapshot->pool);
    free(snapshot);
}

void statreg_snapshot_swap(statreg_snapshot *a, statreg_snapshot *b)
{
    statreg_snapshot held = *a;
    *a = *b;
    *b = held;
}

bool srg_snapshot_reserve(statreg_snapshot *snapshot, size_t values, size_t records, size_t bins)
{
    return srg_grow(&snapshot->values, &snapshot->value_room, values, sizeof *snapshot->values) &&
           srg_grow(&snapshot->records, &snapshot->record_room, records,
                    sizeof *snapshot->records) &&
           srg_grow(&snapshot->pool, &snapshot->pool_room, bins, sizeof *snapshot->pool);
}

const struct statreg_snapshot_info *statreg_snapshot_get_info(const statreg_snapshot *snapshot)
{
    return &snapshot->info;
}

void statreg_snapshot_set_info(statreg_snapshot *snapshot, const struct statreg_snapshot_info *info)
{
    snapshot->info = *info;
    memset(snapshot->info.reserved, 0, sizeof info->reserved);
}

size_t statreg_snapshot_count(const statreg_snapshot *snapshot)
{
    return snapshot ? srg_catalog_count(snapshot->catalog) : 0;
}

static void name_stat(struct statreg_stat *stat, const struct statreg_entry *entry,
                      const struct srg_about *about)
{
    static const struct statreg_stat zeroed; /* copying this is faster than a string store */
    *stat = zeroed;
    stat->key = entry->key;
    stat->name = about && about->name ? about->name : entry->key;
    stat->kind = entry->kind;
    stat->options = about ? &about->options : &srg_no_options;
}

int statreg_snapshot_at(const statreg_snapshot *snapshot, size_t index, struct statreg_stat *stat)
{
    if (!stat)
        return srg_fail(-EFAULT, "the result is NULL");
    if (index >= statreg_snapshot_count(snapshot))
        return srg_fail(-ENOENT, "the snapshot has no such stat");
    const struct statreg_entry *entry = snapshot->catalog->entries[index];
    if (entry->kind == STATREG_COUNTER) {
        name_stat(stat, entry, entry->about);
        stat->value = srg_snapshot_counter(snapshot, index);
        return 0;
    }
    struct srg_record record = snapshot->records[snapshot->catalog->places[index] & ~SRG_HAS_STATE];
    if (record.figures.tally.bin_count)
        record.figures.tally.bins = &snapshot->pool[record.pool_index];
    name_stat(stat, entry, record.about);
    srg_kinds[entry->kind]->describe(&record.figures, stat);
    return 0;
}

int statreg_snapshot_find(const statreg_snapshot *snapshot, const char *key,
                          struct statreg_stat *stat)
{
    if (!snapshot || !key)
        return srg_fail(-EFAULT, "the snapshot or the key is NULL");
    return statreg_snapshot_at(snapshot, srg_catalog_search(snapshot->catalog, key, strlen(key)),
                               stat);
}

uint64_t statreg_stat_bin(const struct statreg_stat *stat, size_t index)
{
    return index - stat->first_bin < stat->bin_count ? stat->bins[index - stat->first_bin] : 0;
}

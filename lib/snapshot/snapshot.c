#include "snapshot/snapshot.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/pattern.h"

statreg_snapshot *statreg_snapshot_new(void)
{
    statreg_snapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot)
        srg_no_memory();
    return snapshot;
}

void srg_snapshot_clear(statreg_snapshot *snapshot)
{
    srg_catalog_drop(snapshot->catalog);
    for (size_t i = 0; i < snapshot->record_room; i++)
        free(snapshot->records[i].tally.bins);
    srg_exemplars_free(&snapshot->exemplars);
    free(snapshot->values);
    free(snapshot->records);
    *snapshot = (statreg_snapshot){0};
}

void statreg_snapshot_free(statreg_snapshot *snapshot)
{
    if (snapshot)
        srg_snapshot_clear(snapshot);
    free(snapshot);
}

void statreg_snapshot_swap(statreg_snapshot *a, statreg_snapshot *b)
{
    statreg_snapshot held = *a;
    *a = *b;
    *b = held;
}

bool srg_snapshot_reserve(statreg_snapshot *snapshot, size_t values, size_t records)
{
    return srg_grow(&snapshot->values, &snapshot->value_room, values, sizeof *snapshot->values) &&
           srg_grow(&snapshot->records, &snapshot->record_room, records, sizeof *snapshot->records);
}

void srg_snapshot_set_catalog(statreg_snapshot *snapshot, struct srg_catalog *catalog)
{
    srg_catalog_drop(snapshot->catalog);
    snapshot->catalog = catalog;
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
    return snapshot && snapshot->catalog ? snapshot->catalog->count : 0;
}

void srg_snapshot_describe(const statreg_snapshot *snapshot, const struct srg_key *key,
                           uint32_t index, struct statreg_stat *stat)
{
    if (key->kind == STATREG_COUNTER) {
        srg_name_stat(stat, key, key->kept);
        stat->value = snapshot->values[index];
    } else {
        srg_record_describe(&snapshot->records[index], key, stat);
        srg_exemplars_describe(&snapshot->exemplars, index, stat);
    }
}

int statreg_snapshot_at(const statreg_snapshot *snapshot, size_t index, struct statreg_stat *stat)
{
    if (!stat)
        return srg_fail(-EFAULT, "the result is NULL");
    if (index >= statreg_snapshot_count(snapshot))
        return srg_fail(-ENOENT, "the snapshot has no such stat");
    const struct srg_catalog *catalog = snapshot->catalog;
    srg_snapshot_describe(snapshot, catalog->keys[index], catalog->indexes[index], stat);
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

int statreg_snapshot_copy(statreg_snapshot *into, const statreg_snapshot *from)
{
    if (!into || !from)
        return srg_fail(-EFAULT, "a snapshot is NULL");
    size_t values = from->catalog ? from->catalog->value_count : 0;
    size_t records = from->catalog ? from->catalog->record_count : 0;
    if (!srg_snapshot_reserve(into, values, records))
        return srg_no_memory();
    for (size_t i = 0; i < records; i++)
        if (!srg_record_reserve(&into->records[i], from->records[i].tally.bin_count))
            return srg_no_memory();
    if (into == from)
        return 0;
    if (!srg_exemplars_copy(&into->exemplars, &from->exemplars))
        return srg_no_memory();

    if (values)
        memcpy(into->values, from->values, values * sizeof *into->values);
    for (size_t i = 0; i < records; i++) {
        struct srg_record *record = &into->records[i];
        srg_record_set(record, &from->records[i].tally);
        record->word = from->records[i].word;
        record->kept = from->records[i].kept;
        record->stamp = 0;
    }
    srg_snapshot_set_catalog(into, srg_catalog_hold(from->catalog));
    into->info = from->info;
    return 0;
}

int statreg_snapshot_filter(statreg_snapshot *snapshot, const char *const patterns[], size_t count)
{
    for (size_t i = 0; snapshot && i < count; i++)
        if (!patterns || !patterns[i])
            return srg_fail(-EFAULT, "a pattern is NULL");
    if (!snapshot || count == 0 || !snapshot->catalog)
        return snapshot ? 0 : srg_fail(-EFAULT, "the snapshot is NULL");
    const struct srg_catalog *all = snapshot->catalog;
    struct srg_catalog *kept = srg_catalog_new(all->count, sizeof *kept);
    if (!kept)
        return srg_no_memory();
    kept->value_count = all->value_count;
    kept->record_count = all->record_count;
    for (size_t i = 0; i < all->count; i++)
        if (statreg_key_matches(all->keys[i]->text, patterns, count))
            srg_catalog_append(kept, srg_key_hold(all->keys[i]), all->indexes[i]);
    srg_snapshot_set_catalog(snapshot, kept);
    return 0;
}

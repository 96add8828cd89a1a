/*
 * One key is collected as a publish collects them all. That only moves samples from the lanes to
 * the account of every reader, extremes and all, so no reader can tell.
 */
#include "registry/value.h"

#include <statreg/value.h>
#include <string.h>

#include "base/error.h"
#include "lane/lane.h"
#include "registry/registry.h"
#include "snapshot/decimals.h"
#include "snapshot/snapshot.h"

int64_t srg_entry_word(const struct statreg_entry *entry)
{
    if (srg_entry_kind(entry) != STATREG_COUNTER)
        return __atomic_load_n(&entry->state->words->value, __ATOMIC_RELAXED);
    uint64_t total;
    srg_words_visit();
    srg_block_totals(entry->block, entry->position, 1, &total);
    srg_words_end_visit();
    if (srg_block_slots(entry->block))
        total += (uint64_t)statreg_slot_load(srg_entry_slot(entry));
    return (int64_t)total;
}

static int64_t word_of(const struct statreg_handle *handle)
{
    return handle->entry_ ? srg_entry_word(handle->entry_) : 0;
}

int64_t statreg_counter_value(const statreg_counter *counter)
{
    return word_of(&counter->handle);
}

double statreg_real_counter_value(const statreg_real_counter *counter)
{
    const struct statreg_entry *entry = counter->handle.entry_;
    if (!entry)
        return 0;
    return (double)srg_entry_word(entry) /
           (double)srg_power_of_ten(srg_entry_options(entry)->decimals);
}

int64_t statreg_gauge_value(const statreg_gauge *gauge)
{
    return word_of(&gauge->handle);
}

double statreg_real_gauge_value(const statreg_real_gauge *gauge)
{
    int64_t bits = word_of(&gauge->handle);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Gives a reference to a catalog of that key alone, or NULL if out of memory. */
static struct srg_catalog *catalog_of(struct srg_key *key, struct srg_catalog *last)
{
    if (last && last->count == 1 && last->keys[0] == key && last->indexes[0] == 0)
        return srg_catalog_hold(last);
    struct srg_catalog *catalog = srg_catalog_new(1, sizeof *catalog);
    if (!catalog)
        return NULL;
    catalog->value_count = key->kind == STATREG_COUNTER;
    catalog->record_count = !catalog->value_count;
    srg_catalog_append(catalog, srg_key_hold(key), 0);
    return catalog;
}

/* Under the publish lock. */
static int copy_total(const struct statreg_entry *entry, statreg_snapshot *out, uint64_t now_ns)
{
    if (srg_entry_kind(entry) == STATREG_COUNTER) {
        out->values[0] = srg_entry_word(entry);
        return 0;
    }
    const struct srg_account *total = &entry->state->track.ledger.total;
    int error = srg_states_collect(&entry->state, 1, now_ns);
    if (error)
        return error;
    if (!srg_record_reserve(out->records, srg_account_bin_count(total)))
        return srg_no_memory();
    srg_account_copy(total, out->records);
    out->records->kept = srg_key_kept(srg_entry_key(entry));
    out->records->word = srg_entry_word(entry);
    return 0;
}

static int fill_from_entry(const struct statreg_entry *entry, statreg_snapshot *out)
{
    struct srg_instant now = srg_instant_now();
    srg_lock_publish();
    int error = copy_total(entry, out, now.ns);
    if (!error)
        out->info = (struct statreg_snapshot_info){
            .time_ns = srg_wall_ns(),
            .interval_ns = srg_elapsed(srg_entry_registry(entry)->start, now),
        };
    srg_unlock_publish();
    return error;
}

int statreg_read(const struct statreg_handle *handle, statreg_snapshot *storage,
                 struct statreg_stat *stat)
{
    if (!handle || !storage)
        return srg_fail(-EFAULT, "the handle or the snapshot is NULL");
    if (!handle->entry_)
        return srg_fail(-EBADF, "the handle is not open");
    struct srg_catalog *catalog = catalog_of(srg_entry_key(handle->entry_), storage->catalog);
    int error =
        catalog && srg_snapshot_reserve(storage, catalog->value_count, catalog->record_count)
            ? fill_from_entry(handle->entry_, storage)
            : srg_no_memory();
    if (error) {
        srg_catalog_drop(catalog);
        return error;
    }
    srg_exemplars_clear(&storage->exemplars);
    srg_snapshot_set_catalog(storage, catalog);
    return stat ? statreg_snapshot_at(storage, 0, stat) : 0;
}

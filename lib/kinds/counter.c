#include <string.h>

#include "core/lane.h"
#include "kinds/kinds.h"

static void record(const struct statreg_entry *entry, int64_t value, uint64_t index)
{
    uint64_t *word = srg_lane_counter(entry->position);
    (void)index;
    if (word)
        statreg_bump_(word, (uint64_t)value);
    else
        statreg_slot_add(srg_entry_slot(entry), value);
}

static bool absorb(const struct statreg_stat *stat, struct srg_figures *figures)
{
    figures->word = stat->value;
    return true;
}

static const char *flat_name(const struct statreg_options *options, size_t index)
{
    (void)options;
    return index == 0 ? "" : NULL;
}

static bool flat_value(const struct statreg_stat *stat, size_t index, int64_t *value)
{
    (void)index;
    *value = stat->value;
    return true;
}

const struct srg_kind srg_counter_kind = {
    .name = "counter",
    .record = record,
    .absorb = absorb,
    .flat_name = flat_name,
    .flat_value = flat_value,
};

int statreg_counter_open(statreg_counter *counter, statreg_registry *registry, const char *name,
                         const struct statreg_options *options)
{
    return srg_open_handle(&counter->handle, registry, STATREG_COUNTER, name, options, 0);
}

/* The usual case of an add by name, which needs no checks: the key passed them when it was made. */
static struct statreg_entry *find_pinned(statreg_registry *registry, const char *key)
{
    struct srg_lane *lane = srg_this_thread()->lane;
    if (!lane || !registry || !key)
        return NULL;
    size_t length = strnlen(key, STATREG_MAX_KEY + 1);
    srg_epoch_begin(&lane->epoch);
    struct statreg_entry *entry = srg_table_find(&registry->table, key, length);
    /* Acquire: as in join_owners. */
    if (entry && (entry->kind != STATREG_COUNTER || (entry->about && entry->about->name) ||
                  !(__atomic_load_n(&entry->owners, __ATOMIC_ACQUIRE) & SRG_PINNED)))
        entry = NULL;
    srg_epoch_end(&lane->epoch);
    return entry;
}

int statreg_add(statreg_registry *registry, const char *key, int64_t n)
{
    struct statreg_entry *entry = find_pinned(registry, key);
    int error = entry ? 0 : srg_open(registry, STATREG_COUNTER, key, NULL, SRG_PIN, &entry);
    if (!error)
        statreg_counter_add(&(statreg_counter){{entry->position, entry}}, n);
    return error;
}

int statreg_slot_get(statreg_registry *registry, const char *key, statreg_slot **slot)
{
    static statreg_slot dummy;
    struct statreg_entry *entry;
    int error = srg_open(registry, STATREG_COUNTER, key, NULL, SRG_PIN, &entry);
    *slot = error ? &dummy : srg_entry_slot(entry);
    return error;
}

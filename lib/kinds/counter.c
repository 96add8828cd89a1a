#include "kinds/kinds.h"
#include "lane/lane.h"
#include "registry/named.h"

void srg_record_counter(const struct statreg_entry *entry, int64_t value, uint64_t index)
{
    uint64_t *word = srg_own_word(entry->position);
    (void)index;
    if (word)
        statreg_bump_(word, (uint64_t)value);
    else
        srg_block_add(entry->block, entry->position, (uint64_t)value);
}

int statreg_counter_open(statreg_counter *counter, statreg_registry *registry, const char *name,
                         const struct statreg_options *options)
{
    return srg_open_handle(&counter->handle, registry, STATREG_COUNTER, name, options);
}

__attribute__((noinline)) static int open_and_add(statreg_registry *registry, const char *key,
                                                  int64_t n)
{
    struct statreg_entry *entry;
    int error = srg_named_open(registry, STATREG_COUNTER, key, &entry);
    if (!error)
        statreg_counter_add(&(statreg_counter){{entry->position, entry}}, n);
    return error;
}

__attribute__((flatten)) int statreg_add(statreg_registry *registry, const char *key, int64_t n)
{
    struct statreg_entry *entry = srg_named_guess(registry, STATREG_COUNTER, key);
    if (!STATREG_LIKELY_(entry))
        return open_and_add(registry, key, n);
    statreg_counter_add(&(statreg_counter){{entry->position, entry}}, n);
    return 0;
}

int statreg_slot_get(statreg_registry *registry, const char *key, statreg_slot **slot)
{
    static statreg_slot dummy;
    struct statreg_entry *entry;
    int error = srg_open(registry, STATREG_COUNTER, key, NULL, SRG_PIN | SRG_WITH_SLOT, &entry);
    *slot = error ? &dummy : srg_entry_slot(entry);
    return error;
}

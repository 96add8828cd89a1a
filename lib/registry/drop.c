#include "registry/drop.h"

#include "registry/registry.h"

static const struct {
    const char *key, *help;
} causes[SRG_DROP_CAUSES] = {
    [SRG_DROP_KEY_LIMIT] = {"statreg/dropped/key_limit", "Keys refused at the registry's limit"},
    [SRG_DROP_NO_MEMORY] = {"statreg/dropped/no_memory",
                            "Keys and updates lost for lack of memory"},
    [SRG_DROP_NEGATIVE] = {"statreg/dropped/negative", "Negative samples given to a histogram"},
    [SRG_DROP_OUT_OF_RANGE] =
        {"statreg/dropped/out_of_range",
         "Real samples that were NaN, infinite or too large for their decimals"},
    [SRG_DROP_CLOCK] = {"statreg/dropped/clock", "Durations taken as 0 as the clock stepped back"},
    [SRG_DROP_UNREAD_KEY] = {"statreg/dropped/unread_keys",
                             "Released keys removed before a reader had their last counts"},
    [SRG_DROP_FORK] = {"statreg/dropped/fork", "Samples discarded as a fork caught their thread"},
    [SRG_DROP_LABELS] = {"statreg/dropped/labels", "Lookups in a family that gave no valid key"},
    [SRG_DROP_SCOPE] = {"statreg/dropped/scopes", "Scopes too deep, or with no key to be had"},
    [SRG_DROP_REGION_TIME] = {"statreg/dropped/region_time",
                              "Negative or non-finite times given to a region"},
    [SRG_DROP_WORK] = {"statreg/dropped/work", "Times that a region's work was capped at 2^64 - 1"},
    [SRG_DROP_EVENT] = {"statreg/dropped/events", "Trace events whose name could not be kept"},
    [SRG_DROP_TIMELINE_CALL] = {"statreg/dropped/timeline_calls",
                                "Calls that a timeline had no room for"},
    [SRG_DROP_GRAPH_RECORD] = {"statreg/dropped/graph_records",
                               "Timeline records that a graph had no room for"},
    [SRG_DROP_DECLARATION] = {"statreg/dropped/declarations",
                              "Names and labels of entities that the trace had no room for"},
    [SRG_DROP_OPTIONS] = {"statreg/dropped/options",
                          "Opens whose bounds, details or labels had no count, and went unused"},
    [SRG_DROP_SHORT_DURATION] = {"statreg/dropped/short_durations",
                                 "Durations recorded as 0, being under half of their stat's unit"},
    [SRG_DROP_TANGLED_SCOPE] = {"statreg/dropped/tangled_scopes",
                                "Scopes refused a new path, as those around them keep ending out "
                                "of order. Do fibers yield inside scopes?"},
};

void srg_drop(statreg_registry *registry, enum srg_drop cause, uint64_t count)
{
    __atomic_fetch_add(&registry->drops[cause], count, __ATOMIC_RELAXED);
}

int srg_drops_flush(statreg_registry *registry)
{
    for (int cause = 0; cause < SRG_DROP_CAUSES; cause++) {
        if (!__atomic_load_n(&registry->drops[cause], __ATOMIC_RELAXED))
            continue;
        struct statreg_options options = {.help = causes[cause].help};
        struct statreg_entry *entry;
        int error = srg_open(registry, STATREG_COUNTER, causes[cause].key, &options,
                             SRG_PIN | SRG_OWN_STAT, &entry);
        if (error == -ENOMEM)
            return error;
        if (error)
            continue;
        /* Under the lock, so that no other publisher finds the count in neither place. */
        srg_lock_publish();
        uint64_t count = __atomic_exchange_n(&registry->drops[cause], 0, __ATOMIC_RELAXED);
        srg_block_add(entry->block, entry->position, count);
        srg_unlock_publish();
    }
    return 0;
}

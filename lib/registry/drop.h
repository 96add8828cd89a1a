/* The library's own stats: what could not be recorded, by cause. */
#ifndef SRG_DROP_H
#define SRG_DROP_H

#include <statreg/options.h>

enum srg_drop {
    SRG_DROP_KEY_LIMIT,
    SRG_DROP_NO_MEMORY,
    SRG_DROP_NEGATIVE,
    SRG_DROP_OUT_OF_RANGE,
    SRG_DROP_CLOCK,
    SRG_DROP_UNREAD_KEY,
    SRG_DROP_FORK,
    SRG_DROP_LABELS,
    SRG_DROP_SCOPE,
    SRG_DROP_REGION_TIME,
    SRG_DROP_WORK,
    SRG_DROP_EVENT,
    SRG_DROP_TIMELINE_CALL,
    SRG_DROP_GRAPH_RECORD,
    SRG_DROP_DECLARATION,
    SRG_DROP_OPTIONS,
    SRG_DROP_SHORT_DURATION,
    SRG_DROP_TANGLED_SCOPE,
    SRG_DROP_CAUSES,
};

/* Wait-free, and never allocates. */
void srg_drop(statreg_registry *registry, enum srg_drop cause, uint64_t count);

/* An array whose count is 0 may be empty on purpose, so it is counted and not refused. */
static inline void srg_drop_uncounted(statreg_registry *registry,
                                      const struct statreg_options *options)
{
    if (options && (((options->bounds || options->real_bounds) && !options->bound_count) ||
                    (options->details && !options->detail_count)))
        srg_drop(registry, SRG_DROP_OPTIONS, 1);
}

/* The time between two readings of the clock: 0, and counted, if it stepped back. */
static inline uint64_t srg_between(statreg_registry *registry, uint64_t start, uint64_t end)
{
    if ((int64_t)(end - start) >= 0)
        return end - start;
    srg_drop(registry, SRG_DROP_CLOCK, 1);
    return 0;
}

/* Moves the counts so far to their keys, which appear when first needed. Outside the locks. */
int srg_drops_flush(statreg_registry *registry);

#endif

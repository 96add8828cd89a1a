/*
 * A region has no squares, so those words of a cell hold its work (128 bits) and its warm-ups. Its
 * state holds the warm-ups taken and their target: once they meet, writers only read them.
 */
#include <math.h>
#include <statreg/region.h>

#include "base/float_flags.h"
#include "kinds/kinds.h"
#include "registry/named.h"

static bool take_warmup(struct srg_state *state)
{
    /* Acquire: pairs with srg_state_raise_warmup. */
    uint64_t target = __atomic_load_n(&state->warmup.target, __ATOMIC_ACQUIRE);
    for (uint64_t taken = __atomic_load_n(&state->warmup.taken, __ATOMIC_RELAXED); taken < target;)
        if (__atomic_compare_exchange_n(&state->warmup.taken, &taken, taken + 1, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return true;
    return false;
}

static struct statreg_cell_ *cell_unless_paused(const struct statreg_entry *entry)
{
    return !entry || statreg_switches_() & STATREG_PAUSED_ ? NULL : srg_cell_of(entry);
}

void srg_record_region(const struct statreg_entry *entry, int64_t ns, uint64_t index)
{
    struct statreg_cell_ *cell = cell_unless_paused(entry);
    (void)index;
    if (!cell)
        return;
    if (ns < 0) {
        srg_drop(entry->state->registry, SRG_DROP_REGION_TIME, 1);
        return;
    }
    bool warming = take_warmup(entry->state);
    uint64_t *words = srg_cell_enter(cell, false);
    if (warming)
        srg_cell_begin_spill(cell, NULL, 0)->squares[SRG_WARMUPS]++;
    else
        srg_cell_add(words, cell, ns, false);
    srg_cell_leave(words);
}

void statreg_region_record(const statreg_region *region, int64_t ns)
{
    srg_record_region(region->handle.entry_, ns, 0);
}

void statreg_region_record_seconds(const statreg_region *region, double seconds)
{
    SRG_KEEP_FLOAT_FLAGS;
    /* These comparisons are quiet and prevent an overflow, so a host that traps either is safe. */
    volatile double ns = seconds;
    ns = isgreaterequal(ns, 0) && isless(ns, 1e10) ? ns * 1e9 : -1;
    statreg_region_record(region, ns >= 0 && ns < 0x1p63 ? llround(ns) : -1);
}

void statreg_region_add_work(const statreg_region *region, uint64_t units)
{
    struct statreg_cell_ *cell = cell_unless_paused(region->handle.entry_);
    if (!cell)
        return;
    uint64_t *words = srg_cell_enter(cell, false), *work = cell->annex->spills.squares;
    if (!cell->has_spilled || work[SRG_WORK] + units < units)
        srg_cell_begin_spill(cell, NULL, 0);
    work[SRG_WORK_CARRY] += __builtin_add_overflow(work[SRG_WORK], units, &work[SRG_WORK]);
    srg_cell_leave(words);
}

int statreg_region_open(statreg_region *region, statreg_registry *registry, const char *name,
                        const struct statreg_options *options)
{
    return srg_open_handle(&region->handle, registry, STATREG_REGION, name, options);
}

const statreg_region *statreg_region_named(statreg_registry *registry, const char *name)
{
    static const statreg_region harmless;
    struct statreg_entry *entry;
    return srg_named_open(registry, STATREG_REGION, name, &entry) == 0
               ? (const statreg_region *)&entry->state->handle
               : &harmless;
}

/*
 * A region has no squares, so those words of a bank hold its work (128 bits) and its warm-ups. Its
 * state holds the warm-ups taken and their target: once they meet, writers only read them.
 */
#include <math.h>
#include <statreg/region.h>

#include "kinds/kinds.h"
#include "trace/recorder.h"

enum {
    WORK,
    WORK_CARRY,
    WARMUPS,
};

static bool take_warmup(struct srg_state *state)
{
    uint64_t taken = __atomic_load_n(&state->warmup.taken, __ATOMIC_RELAXED);
    while (taken < __atomic_load_n(&state->warmup.target, __ATOMIC_RELAXED))
        if (__atomic_compare_exchange_n(&state->warmup.taken, &taken, taken + 1, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return true;
    return false;
}

static struct statreg_cell_ *cell_unless_paused(const struct statreg_entry *entry)
{
    return !entry || statreg_switches_() & STATREG_PAUSED_ ? NULL
                                                           : srg_cell_of(entry->state, false);
}

static void record(const struct statreg_entry *entry, int64_t ns, uint64_t index)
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
    struct statreg_bank_ *bank = statreg_bank_at_(cell, srg_cell_enter(cell));
    if (warming) {
        bank->squares[WARMUPS]++;
    } else {
        statreg_bank_add_(bank, ns);
        statreg_bank_widen_(bank, ns);
    }
    statreg_leave_(cell);
}

void statreg_region_record(const statreg_region *region, int64_t ns)
{
    record(region->handle.entry_, ns, 0);
}

void statreg_region_record_seconds(const statreg_region *region, double seconds)
{
    double ns = seconds * 1e9;
    statreg_region_record(region, ns >= 0 && ns < 0x1p63 ? llround(ns) : -1);
}

void statreg_region_leave_(const struct statreg_visit_ *visit)
{
    const struct statreg_entry *entry = visit->region->handle.entry_;
    if (!entry || statreg_switches_() & STATREG_PAUSED_)
        return;
    uint64_t ns = srg_between(entry->state->registry, visit->start, statreg_start_time_());
    record(entry, (int64_t)ns, 0);
    srg_trace_span(entry->key, visit->start, ns);
}

void statreg_region_add_work(const statreg_region *region, uint64_t units)
{
    struct statreg_cell_ *cell = cell_unless_paused(region->handle.entry_);
    if (!cell)
        return;
    uint64_t *words = statreg_bank_at_(cell, srg_cell_enter(cell))->squares;
    words[WORK_CARRY] += __builtin_add_overflow(words[WORK], units, &words[WORK]);
    statreg_leave_(cell);
}

static bool saturates(const struct srg_tally *tally)
{
    return tally->squares.words[WORK_CARRY] != 0;
}

static void describe(const struct srg_figures *figures, struct statreg_stat *stat)
{
    srg_describe_spread(figures, stat);
    stat->work = saturates(&figures->tally) ? UINT64_MAX : figures->tally.squares.words[WORK];
    stat->warmups = figures->tally.squares.words[WARMUPS];
}

static bool absorb(const struct statreg_stat *stat, struct srg_figures *figures)
{
    bool spread_fits = srg_absorb_spread(stat, figures);
    figures->tally.squares.words[WORK] = stat->work;
    figures->tally.squares.words[WARMUPS] = stat->warmups;
    return spread_fits && stat->min >= 0;
}

static const char *flat_name(const struct statreg_options *options, size_t index)
{
    return index == 2 ? "warmups" : index == 3 ? "work" : srg_sum_flat_name(options, index);
}

static bool flat_value(const struct statreg_stat *stat, size_t index, int64_t *value)
{
    return index < 2 ? srg_sum_flat_value(stat, index, value)
                     : srg_narrow(index == 2 ? stat->warmups : stat->work, value);
}

static void opened(struct statreg_entry *entry, const struct statreg_options *options)
{
    uint64_t *target = &entry->state->warmup.target;
    uint64_t old = __atomic_load_n(target, __ATOMIC_RELAXED);
    while (old < options->warmup &&
           !__atomic_compare_exchange_n(target, &old, options->warmup, true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
        continue;
}

const struct srg_kind srg_region_kind = {
    .name = "region",
    .has_sum = true,
    .is_profile = true,
    .opened = opened,
    .record = record,
    .saturates = saturates,
    .describe = describe,
    .absorb = absorb,
    .flat_name = flat_name,
    .flat_value = flat_value,
};

int statreg_region_open(statreg_region *region, statreg_registry *registry, const char *name,
                        const struct statreg_options *options)
{
    return srg_open_handle(&region->handle, registry, STATREG_REGION, name, options);
}

const statreg_region *statreg_region_named(statreg_registry *registry, const char *name)
{
    static const statreg_region harmless;
    struct statreg_entry *entry;
    return srg_open(registry, STATREG_REGION, name, NULL, SRG_PIN, &entry) == 0
               ? (const statreg_region *)&entry->state->handle
               : &harmless;
}

double statreg_stat_rate(const struct statreg_stat *stat)
{
    double ns = statreg_stat_sum(stat);
    return stat->kind == STATREG_REGION && ns > 0 ? (double)stat->work * 1e9 / ns : NAN;
}

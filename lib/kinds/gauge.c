/*
 * A gauge is one shared word, so every reading is a value that it really had. Its range, if asked
 * for, is the min, max and count of a cell.
 */
#include <math.h>
#include <string.h>

#include "base/real_bits.h"
#include "kinds/kinds.h"
#include "live/file.h"

static void note_update(const struct statreg_entry *entry, int64_t word)
{
    struct srg_state *state = entry->state;
    bool real = srg_entry_kind(entry) == STATREG_REAL_GAUGE;
    statreg_gauge_mark_updated_(state->words);

    struct statreg_cell_ *cell = entry->position ? srg_cell_of(entry) : NULL;
    if (!cell)
        return;
    uint64_t *words = srg_cell_enter(cell, false);
    if (!real || !isnan(srg_real_of(word)))
        statreg_cell_widen_(words, cell, real ? srg_sortable(word) : word);
    srg_cell_count(words, cell, 0, false);
    srg_cell_leave(words);
}

void srg_record_gauge(const struct statreg_entry *entry, int64_t word, uint64_t index)
{
    (void)index;
    srg_live_wake();
    __atomic_store_n(&entry->state->words->value, word, __ATOMIC_RELAXED);
    note_update(entry, word);
}

void statreg_gauge_add(const statreg_gauge *gauge, int64_t n)
{
    const struct statreg_entry *entry = gauge->handle.entry_;
    srg_live_wake();
    if (entry)
        note_update(entry, __atomic_add_fetch(&entry->state->words->value, n, __ATOMIC_RELAXED));
}

void statreg_real_gauge_add(const statreg_real_gauge *gauge, double n)
{
    const struct statreg_entry *entry = gauge->handle.entry_;
    if (!entry)
        return;
    srg_live_wake();
    int64_t *word = &entry->state->words->value, old = __atomic_load_n(word, __ATOMIC_RELAXED), sum;
    do
        sum = statreg_real_bits_(srg_real_of(old) + n);
    while (!__atomic_compare_exchange_n(word, &old, sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    note_update(entry, sum);
}

int statreg_gauge_open(statreg_gauge *gauge, statreg_registry *registry, const char *name,
                       const struct statreg_options *options)
{
    return srg_open_handle(&gauge->handle, registry, STATREG_GAUGE, name, options);
}

int statreg_real_gauge_open(statreg_real_gauge *gauge, statreg_registry *registry, const char *name,
                            const struct statreg_options *options)
{
    return srg_open_handle(&gauge->handle, registry, STATREG_REAL_GAUGE, name, options);
}

/*
 * A gauge is one shared word, so every reading is a value that it really had. Its range, if asked
 * for, is the min, max and count of a bank.
 */
#include <math.h>
#include <string.h>

#include "kinds/kinds.h"

static double real_of(int64_t bits)
{
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

/* Between a double's bits and an int64 that sorts as the double does; its own inverse. */
static int64_t sortable(int64_t bits)
{
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

static void note_update(const struct statreg_entry *entry, int64_t word)
{
    struct srg_state *state = entry->state;
    bool real = entry->kind == STATREG_REAL_GAUGE;
    statreg_gauge_mark_updated_(&state->words);

    struct statreg_cell_ *cell = state->column ? srg_cell_of(state, false) : NULL;
    if (!cell)
        return;
    struct statreg_bank_ *bank = statreg_bank_at_(cell, srg_cell_enter(cell));
    statreg_bank_add_(bank, 0);
    if (!real || !isnan(real_of(word)))
        statreg_bank_widen_(bank, real ? sortable(word) : word);
    statreg_leave_(cell);
}

static void record(const struct statreg_entry *entry, int64_t word, uint64_t index)
{
    (void)index;
    __atomic_store_n(&entry->state->words.value, word, __ATOMIC_RELAXED);
    note_update(entry, word);
}

void statreg_gauge_add(const statreg_gauge *gauge, int64_t n)
{
    const struct statreg_entry *entry = gauge->handle.entry_;
    if (entry)
        note_update(entry, __atomic_add_fetch(&entry->state->words.value, n, __ATOMIC_RELAXED));
}

void statreg_real_gauge_add(const statreg_real_gauge *gauge, double n)
{
    const struct statreg_entry *entry = gauge->handle.entry_;
    if (!entry)
        return;
    int64_t *word = &entry->state->words.value, old = __atomic_load_n(word, __ATOMIC_RELAXED), sum;
    do
        sum = statreg_real_bits_(real_of(old) + n);
    while (!__atomic_compare_exchange_n(word, &old, sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    note_update(entry, sum);
}

static void describe(const struct srg_figures *figures, struct statreg_stat *stat)
{
    srg_describe_spread(figures, stat);
    stat->value = figures->word;
}

/* An interval in which it was only set to NaN keeps a bank's empty range, which reads as NaN. */
static void describe_real(const struct srg_figures *figures, struct statreg_stat *stat)
{
    stat->real = real_of(figures->word);
    stat->count = figures->tally.count;
    if (stat->count) {
        stat->real_min = real_of(sortable(figures->tally.min));
        stat->real_max = real_of(sortable(figures->tally.max));
    }
}

static bool absorb(const struct statreg_stat *stat, struct srg_figures *figures)
{
    figures->word = stat->value;
    figures->tally = (struct srg_tally){.count = stat->count, .min = stat->min, .max = stat->max};
    return stat->count == 0 || (stat->options->range && stat->min <= stat->max);
}

static bool absorb_real(const struct statreg_stat *stat, struct srg_figures *figures)
{
    figures->word = statreg_real_bits_(stat->real);
    figures->tally = (struct srg_tally){
        .count = stat->count,
        .min = isnan(stat->real_min) ? INT64_MAX : sortable(statreg_real_bits_(stat->real_min)),
        .max = isnan(stat->real_max) ? INT64_MIN : sortable(statreg_real_bits_(stat->real_max)),
    };
    return stat->count == 0 || (stat->options->range && !(stat->real_min > stat->real_max));
}

static void merge_word(struct srg_state *state, const struct srg_figures *figures)
{
    __atomic_store_n(&state->words.value, figures->word, __ATOMIC_RELAXED);
    statreg_gauge_mark_updated_(&state->words);
}

static const char *flat_name(const struct statreg_options *options, size_t index)
{
    static const char *const names[] = {"", "min", "max", "count"};
    return index < (options->range ? 4U : 1U) ? names[index] : NULL;
}

static bool flat_value(const struct statreg_stat *stat, size_t index, int64_t *value)
{
    const __int128_t figures[] = {stat->value, stat->min, stat->max, stat->count};
    return srg_narrow(figures[index], value);
}

static bool flat_value_real(const struct statreg_stat *stat, size_t index, int64_t *value)
{
    const double figures[] = {stat->real, stat->real_min, stat->real_max};
    if (index == 3)
        return flat_value(stat, index, value);
    double rounded = round(figures[index]);
    bool fits = rounded >= -0x1p63 && rounded < 0x1p63;
    *value = fits ? (int64_t)rounded : 0;
    return fits;
}

const struct srg_kind srg_gauge_kind = {
    .name = "gauge",
    .is_gauge = true,
    .record = record,
    .describe = describe,
    .absorb = absorb,
    .merge_word = merge_word,
    .flat_name = flat_name,
    .flat_value = flat_value,
};

const struct srg_kind srg_real_gauge_kind = {
    .name = "real_gauge",
    .is_gauge = true,
    .record = record,
    .describe = describe_real,
    .absorb = absorb_real,
    .merge_word = merge_word,
    .flat_name = flat_name,
    .flat_value = flat_value_real,
};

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

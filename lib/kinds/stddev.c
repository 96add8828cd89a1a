/*
 * The sum and the sum of squares are exact integers, wide enough for 2^64 samples of any int64. So
 * they merge by addition, and the variance has no cancellation: it is rounded only when divided.
 */
#include <math.h>
#include <string.h>

#include "kinds/kinds.h"

/* The mark keeps a first sample of 0. Samples that race to be first all have a claim. */
static void offer_first_sample(struct srg_state *state, int64_t sample)
{
    int64_t none = 0;
    if (__atomic_load_n(&state->words.updated, __ATOMIC_RELAXED))
        return;
    __atomic_compare_exchange_n(&state->words.value, &none, sample, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    __atomic_store_n(&state->words.updated, 1, __ATOMIC_RELAXED);
}

static void record(const struct statreg_entry *entry, int64_t value, uint64_t index)
{
    struct statreg_cell_ *cell = srg_cell_of(entry->state, false);
    (void)index;
    if (!cell)
        return;
    offer_first_sample(entry->state, value);
    struct statreg_bank_ *bank = statreg_bank_at_(cell, srg_cell_enter(cell));
    statreg_bank_add_(bank, value);
    statreg_bank_square_(bank, value);
    statreg_bank_widen_(bank, value);
    statreg_leave_(cell);
}

static struct srg_wide squares_of(const struct statreg_stat *stat)
{
    return (struct srg_wide){{stat->squares[0], stat->squares[1], stat->squares[2]}};
}

/* n times the sum of squared deviations from the mean. */
static struct srg_wide scaled_deviations(const struct statreg_stat *stat)
{
    struct srg_wide sum = srg_wide_of(srg_from_int128(stat->sum));
    return srg_wide_subtract(srg_wide_multiply(srg_wide_of(stat->count), squares_of(stat)),
                             srg_wide_multiply(sum, sum));
}

/* The sum of (x - a)(x - b) over the samples. */
static struct srg_wide centred_products(const struct statreg_stat *stat, int64_t a, int64_t b)
{
    struct srg_wide linear =
        srg_wide_multiply(srg_wide_of((__int128_t)a + b), srg_wide_of(srg_from_int128(stat->sum)));
    struct srg_wide constant =
        srg_wide_multiply(srg_wide_of((__int128_t)a * b), srg_wide_of(stat->count));
    return srg_wide_add(srg_wide_subtract(squares_of(stat), linear), constant);
}

static void describe(const struct srg_figures *figures, struct statreg_stat *stat)
{
    srg_describe_spread(figures, stat);
    memcpy(stat->squares, figures->tally.squares.words, sizeof stat->squares);
    stat->offset = figures->word;
}

static bool absorb(const struct statreg_stat *stat, struct srg_figures *figures)
{
    bool spread_fits = srg_absorb_spread(stat, figures);
    figures->tally.squares = squares_of(stat);
    figures->word = stat->offset;
    /* (x - min)(x - max) is never positive. */
    struct srg_wide excess = centred_products(stat, stat->min, stat->max);
    return spread_fits && !srg_wide_negative(scaled_deviations(stat)) &&
           srg_wide_negative(srg_wide_add(excess, srg_wide_of(-1)));
}

static void merge_word(struct srg_state *state, const struct srg_figures *figures)
{
    if (figures->tally.count || figures->word)
        offer_first_sample(state, figures->word);
}

static const char *flat_name(const struct statreg_options *options, size_t index)
{
    return index == 2   ? "sumoffset"
           : index == 3 ? "sumsqoffset"
                        : srg_sum_flat_name(options, index);
}

static bool flat_value(const struct statreg_stat *stat, size_t index, int64_t *value)
{
    if (index < 2)
        return srg_sum_flat_value(stat, index, value);
    struct srg_wide figure =
        index == 2 ? srg_wide_subtract(srg_wide_of(srg_from_int128(stat->sum)),
                                       srg_wide_of((__int128_t)stat->count * stat->offset))
                   : centred_products(stat, stat->offset, stat->offset);
    *value = (int64_t)figure.words[0];
    struct srg_wide narrowed = srg_wide_of(*value);
    return memcmp(&narrowed, &figure, sizeof figure) == 0;
}

const struct srg_kind srg_stddev_kind = {
    .name = "stddev",
    .has_sum = true,
    .record = record,
    .describe = describe,
    .absorb = absorb,
    .merge_word = merge_word,
    .flat_name = flat_name,
    .flat_value = flat_value,
};

int statreg_stddev_open(statreg_stddev *stddev, statreg_registry *registry, const char *name,
                        const struct statreg_options *options)
{
    return srg_open_handle(&stddev->handle, registry, STATREG_STDDEV, name, options);
}

double statreg_stat_variance(const struct statreg_stat *stat)
{
    if (stat->kind != STATREG_STDDEV || stat->count < 2)
        return NAN;
    long double count = stat->count;
    return (double)(srg_wide_real(scaled_deviations(stat)) / (count * (count - 1)));
}

double statreg_stat_stddev(const struct statreg_stat *stat)
{
    return sqrt(statreg_stat_variance(stat));
}

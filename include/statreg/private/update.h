/*
 * Private: the inlined updates. A statreg_try_*_ function either makes the whole update or changes
 * no figure and returns false, whereupon statreg_record_slowly_ makes it. `gate` is 0, or huge
 * while a tracer is attached, so one branch serves both the lane's bound and the probe. The gate
 * is kept out of the address, which the update's store waits for.
 */
#ifndef STATREG_PRIVATE_UPDATE_H
#define STATREG_PRIVATE_UPDATE_H

#ifndef STATREG_CHECK_HEADERS_
#pragma GCC system_header
#endif

#include <statreg/private/lane.h>

STATREG_BEGIN_

STATREG_API __attribute__((cold)) void statreg_record_slowly_(const struct statreg_handle *handle,
                                                              int64_t value, uint64_t index,
                                                              intptr_t mirror_offset);

STATREG_API __attribute__((cold)) void
statreg_record_real_slowly_(const struct statreg_handle *handle, int64_t bits,
                            intptr_t mirror_offset);

/* Comes before the sample is counted, so that the extremes always bound the samples. */
STATREG_INLINE_ void statreg_cell_widen_(uint64_t *words, struct statreg_cell_ *cell, int64_t value)
{
    if (STATREG_UNLIKELY_(value < cell->min)) {
        statreg_mark_(words, (uint64_t)cell + STATREG_LOWERING_);
        cell->min = value;
        statreg_order_stores_();
    }
    if (STATREG_UNLIKELY_(value > cell->max)) {
        statreg_mark_(words, (uint64_t)cell + STATREG_RAISING_);
        cell->max = value;
        statreg_order_stores_();
    }
}

/* Adds a sample to a copy of a packed word. Fails if the sample is too large, or the word full. */
STATREG_INLINE_ bool statreg_plus_sample_(uint64_t *packed, int64_t value)
{
    uint64_t sample = (uint64_t)value + STATREG_ONE_ + STATREG_BIAS_;
    return STATREG_LIKELY_(sample / (2 * STATREG_BIAS_) == STATREG_ONE_ / (2 * STATREG_BIAS_)) &&
           STATREG_LIKELY_((int64_t)(*packed += sample) >= 0);
}

/* For a sample that fits the cell's packed word, which must be stored next. */
STATREG_INLINE_ void statreg_cell_square_(uint64_t *words, struct statreg_cell_ *cell,
                                          int64_t value)
{
    __uint128_t square = (__uint128_t)((__int128_t)value * value);
    const uint64_t low = (uint64_t)square;
    const uint64_t packed = (uint64_t)(square >> STATREG_SQUARE_SHIFT_) + STATREG_ONE_;
#if STATREG_TUNED_
    typedef uint64_t both __attribute__((vector_size(16), may_alias));
    const both more = {low, packed}, old = *(both *)cell->squares;
    *(volatile both *)&words[STATREG_OLD_SQUARES_] = old;
    statreg_order_stores_();
    *(volatile both *)cell->squares = old + more;
#else
    __atomic_store_n(&words[STATREG_OLD_SQUARES_], cell->squares[0], __ATOMIC_RELAXED);
    __atomic_store_n(&words[STATREG_OLD_SQUARES_ + 1], cell->squares[1], __ATOMIC_RELAXED);
    statreg_order_stores_();
    /* The packed one first, since its count sends a reader to the old squares. */
    __atomic_store_n(&cell->squares[1], cell->squares[1] + packed, __ATOMIC_RELAXED);
    statreg_order_stores_();
    __atomic_store_n(&cell->squares[0], cell->squares[0] + low, __ATOMIC_RELAXED);
#endif
    statreg_order_stores_();
}

STATREG_INLINE_ bool statreg_try_counter_(const struct statreg_handle *handle, uint64_t gate,
                                          int64_t value, uint64_t index)
{
    uint64_t position = handle->position_, *words;
    (void)index;
    STATREG_LOAD_ARRAY_(words, words);
    if (!statreg_within_(words, position, gate))
        return false;
    statreg_bump_(&words[position], (uint64_t)value);
    return true;
}

STATREG_INLINE_ bool statreg_try_avg_(const struct statreg_handle *handle, uint64_t gate,
                                      int64_t value, uint64_t index)
{
    uint64_t position = handle->position_, packed, *words;
    (void)index;
    STATREG_LOAD_ARRAY_(words, words);
    if (!statreg_within_(words, position, gate))
        return false;
    packed = words[position];
    if (!statreg_plus_sample_(&packed, value))
        return false;
    __atomic_store_n(&words[position], packed, __ATOMIC_RELAXED);
    return true;
}

/*
 * The halves of this handle's position are where its words start and how many there are. The first
 * is for the index SIZE_MAX, which stands for none.
 */
STATREG_INLINE_ bool statreg_try_detailed_(const struct statreg_handle *handle, uint64_t gate,
                                           int64_t value, uint64_t index)
{
    uint64_t position = (uint32_t)handle->position_, *words;
    STATREG_LOAD_ARRAY_(words, words);
    if (!statreg_within_(words, position, gate) ||
        STATREG_UNLIKELY_(index + 1 >= handle->position_ >> 32))
        return false;
    statreg_bump_(&words[position + index + 1], (uint64_t)value);
    return true;
}

STATREG_INLINE_ bool statreg_try_stddev_(const struct statreg_handle *handle, uint64_t gate,
                                         int64_t value, uint64_t index)
{
    uint64_t position = handle->position_, packed, *words;
    struct statreg_cell_ *cell;
    (void)index;
    STATREG_LOAD_ARRAY_(words, words);
    if (!statreg_within_(words, position, gate) ||
        !statreg_is_fast_(cell = (struct statreg_cell_ *)&words[position]))
        return false;
    packed = cell->packed;
    if (!statreg_plus_sample_(&packed, value) || !statreg_enter_(words, cell))
        return false;
    statreg_cell_widen_(words, cell, value);
    statreg_cell_square_(words, cell, value);
    __atomic_store_n(&cell->packed, packed, __ATOMIC_RELAXED);
    statreg_leave_(words);
    return true;
}

/*
 * A bucket ends on its bound, as Prometheus's `le` does, so it goes by the value less 1. Then 0
 * and 1 have the same word, whose sum tells them apart. A page is indexed by the top 7 bits.
 */
STATREG_INLINE_ bool statreg_try_histogram_(const struct statreg_handle *handle, uint64_t gate,
                                            int64_t value, uint64_t index)
{
    uint64_t position = handle->position_, below = (uint64_t)value - 1 + ((uint64_t)value < 1);
    uint64_t zeros, packed, *words, *word;
    struct statreg_cell_ *cell;
    (void)index;
    STATREG_LOAD_ARRAY_(words, words);
    if (!statreg_within_(words, position, gate) ||
        !statreg_is_fast_(cell = (struct statreg_cell_ *)&words[position]))
        return false;
    zeros = statreg_leading_zeros_(below | 64);
    if (STATREG_UNLIKELY_(zeros < STATREG_FIRST_PAGE_ZEROS_) ||
        STATREG_UNLIKELY_(!(word = statreg_pages_(cell)[zeros - STATREG_FIRST_PAGE_ZEROS_])))
        return false;
    word += below >> (57 - zeros);
    packed = __atomic_load_n(word, __ATOMIC_RELAXED) + ((uint64_t)value + STATREG_ONE_);
    if (STATREG_UNLIKELY_((int64_t)packed < 0) || !statreg_enter_(words, cell))
        return false;
    statreg_cell_widen_(words, cell, value);
    __atomic_store_n(word, packed, __ATOMIC_RELAXED);
    statreg_leave_(words);
    return true;
}

STATREG_INLINE_ void statreg_gauge_mark_updated_(struct statreg_gauge_words_ *words)
{
    /* Release: a publisher that clears the mark then reads a value at least as new. */
    __atomic_store_n(&words->updated, 1, __ATOMIC_RELEASE);
}

/* Not 0 in a forked child that has yet to make its live file. */
STATREG_API extern uint64_t statreg_live_gate_;

/* A gauge's position is the address of its words, or 0 if it must take the slow path. */
STATREG_INLINE_ bool statreg_try_gauge_(const struct statreg_handle *handle, uint64_t gate,
                                        int64_t value, uint64_t index)
{
    struct statreg_gauge_words_ *words = (struct statreg_gauge_words_ *)handle->position_;
    (void)index;
    gate |= __atomic_load_n(&statreg_live_gate_, __ATOMIC_RELAXED);
    if (STATREG_UNLIKELY_(gate) || STATREG_UNLIKELY_(!words))
        return false;
    __atomic_store_n(&words->value, value, __ATOMIC_RELAXED);
    statreg_gauge_mark_updated_(words);
    return true;
}

STATREG_INLINE_ int64_t statreg_real_bits_(double real)
{
    int64_t bits;
    __builtin_memcpy(&bits, &real, sizeof bits);
    return bits;
}

/*
 * Rounds a double below 2^31 to steps of 10^-decimals, in integers so as to raise no exception. The
 * halves of the handle's position are the integer kind's position and 10^decimals. If that does not
 * fit, they are a position beyond any lane and 0. A stat that seldom has negative samples leaves
 * those to the slow path, as their sign bit makes the shift negative.
 */
STATREG_INLINE_ bool statreg_try_steps_(const struct statreg_handle *handle, bool is_signed,
                                        int64_t bits, int64_t *steps)
{
    uint64_t scale = handle->position_ >> 32 << 32, mantissa = (uint64_t)bits << 11 | UINT64_C(1)
                                                                                          << 63;
    int64_t exponent = (int64_t)((uint64_t)bits >> 52), sign = is_signed ? bits >> 63 : 0;
    int64_t shift = 1023 + 30 - (is_signed ? exponent & 0x7ff : exponent);
    uint64_t halves;
    *steps = 0;
    if (STATREG_UNLIKELY_((uint64_t)shift > 63))
        return shift > 0;
    halves = (uint64_t)((__uint128_t)mantissa * scale >> 64) >> shift;
    /* With either sign, a half goes away from 0. */
    *steps = (((int64_t)halves ^ sign) + 1) >> 1;
    return true;
}

STATREG_INLINE_ struct statreg_handle statreg_integer_handle_(const struct statreg_handle *handle)
{
    const struct statreg_handle integer = {(uint32_t)handle->position_, NULL};
    return integer;
}

#define STATREG_DEFINE_REAL_(kind, is_signed)                                            \
    STATREG_INLINE_ bool statreg_try_real_##kind##_(const struct statreg_handle *handle, \
                                                    uint64_t gate, int64_t bits)         \
    {                                                                                    \
        const struct statreg_handle integer = statreg_integer_handle_(handle);           \
        int64_t steps;                                                                   \
        return statreg_try_steps_(handle, is_signed, bits, &steps) &&                    \
               statreg_try_##kind##_(&integer, gate, steps, 0);                          \
    }

STATREG_DEFINE_REAL_(counter, false)
STATREG_DEFINE_REAL_(avg, true)
STATREG_DEFINE_REAL_(stddev, true)
STATREG_DEFINE_REAL_(histogram, false)

#define STATREG_UPDATE_REAL_(kind, stat, real)                                            \
    do {                                                                                  \
        const int64_t bits = statreg_real_bits_(real);                                    \
        if (STATREG_UNLIKELY_(!statreg_try_real_##kind##_(&(stat)->handle, 0, bits)))     \
            statreg_record_real_slowly_(&(stat)->handle, bits, statreg_mirror_offset_()); \
    } while (0)

#define STATREG_UPDATE_(kind, stat, value, index)                                            \
    do {                                                                                     \
        if (STATREG_UNLIKELY_(!statreg_try_##kind##_(&(stat)->handle, 0, value, index)))     \
            statreg_record_slowly_(&(stat)->handle, value, index, statreg_mirror_offset_()); \
    } while (0)

/* The library defines this as nothing in one file, to give each update a real symbol. */
#ifndef STATREG_PUBLIC_UPDATE_
#define STATREG_PUBLIC_UPDATE_ STATREG_INLINE_
#endif

STATREG_PUBLIC_UPDATE_ void statreg_counter_add(const statreg_counter *counter, int64_t n)
{
    STATREG_UPDATE_(counter, counter, n, 0);
}

STATREG_PUBLIC_UPDATE_ void statreg_avg_record(const statreg_avg *avg, int64_t sample)
{
    STATREG_UPDATE_(avg, avg, sample, 0);
}

STATREG_PUBLIC_UPDATE_ void statreg_stddev_record(const statreg_stddev *stddev, int64_t sample)
{
    STATREG_UPDATE_(stddev, stddev, sample, 0);
}

STATREG_PUBLIC_UPDATE_ void statreg_histogram_record(const statreg_histogram *histogram,
                                                     int64_t sample)
{
    STATREG_UPDATE_(histogram, histogram, sample, 0);
}

STATREG_PUBLIC_UPDATE_ void statreg_real_counter_add(const statreg_real_counter *counter, double n)
{
    STATREG_UPDATE_REAL_(counter, counter, n);
}

STATREG_PUBLIC_UPDATE_ void statreg_real_avg_record(const statreg_real_avg *avg, double sample)
{
    STATREG_UPDATE_REAL_(avg, avg, sample);
}

STATREG_PUBLIC_UPDATE_ void statreg_real_stddev_record(const statreg_real_stddev *stddev,
                                                       double sample)
{
    STATREG_UPDATE_REAL_(stddev, stddev, sample);
}

STATREG_PUBLIC_UPDATE_ void statreg_real_histogram_record(const statreg_real_histogram *histogram,
                                                          double sample)
{
    STATREG_UPDATE_REAL_(histogram, histogram, sample);
}

STATREG_PUBLIC_UPDATE_ void statreg_detailed_add(const statreg_detailed *detailed, int64_t n,
                                                 size_t index)
{
    STATREG_UPDATE_(detailed, detailed, n, index);
}

STATREG_PUBLIC_UPDATE_ void statreg_gauge_set(const statreg_gauge *gauge, int64_t value)
{
    STATREG_UPDATE_(gauge, gauge, value, 0);
}

STATREG_PUBLIC_UPDATE_ void statreg_real_gauge_set(const statreg_real_gauge *gauge, double value)
{
    STATREG_UPDATE_(gauge, gauge, statreg_real_bits_(value), 0);
}

STATREG_END_

#endif

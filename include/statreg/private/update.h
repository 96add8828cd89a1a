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

/* Saves a word of a cell that is about to be entered, and gives it. */
STATREG_INLINE_ uint64_t statreg_save_(uint64_t *words, int where, uint64_t word)
{
    __atomic_store_n(&words[where], word, __ATOMIC_RELAXED);
    return word;
}

/* Comes last. Release: a reader in another process takes a new count for a whole new sample. */
STATREG_INLINE_ void statreg_cell_count_(struct statreg_cell_ *cell, uint64_t count)
{
    __atomic_store_n(&cell->count, count, __ATOMIC_RELEASE);
}

/* Fails, and changes nothing, if the word is full. */
STATREG_INLINE_ bool statreg_pack_(uint64_t *word, uint64_t sample)
{
    uint64_t packed = __atomic_load_n(word, __ATOMIC_RELAXED) + sample;
    if (STATREG_UNLIKELY_((int64_t)packed < 0))
        return false;
    __atomic_store_n(word, packed, __ATOMIC_RELAXED);
    return true;
}

/* On a processor without lzcnt no histogram's cell is STATREG_FAST_, so this is not reached. */
STATREG_INLINE_ uint64_t statreg_leading_zeros_(uint64_t word)
{
#if defined(__x86_64__)
    __asm__ __volatile__("lzcntq %0, %0" : "+r"(word) : : "cc");
    return word;
#else
    return (uint64_t)__builtin_clzll(word);
#endif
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
    uint64_t position = handle->position_, *words;
    uint64_t sample = (uint64_t)value + STATREG_ONE_ + STATREG_BIAS_;
    (void)index;
    STATREG_LOAD_ARRAY_(words, words);
    return statreg_within_(words, position, gate) &&
           STATREG_LIKELY_(sample / (2 * STATREG_BIAS_) == STATREG_ONE_ / (2 * STATREG_BIAS_)) &&
           statreg_pack_(&words[position], sample);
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
    uint64_t position = handle->position_, *words, count;
    struct statreg_cell_ *cell;
    __uint128_t squares;
    int64_t sum;
    (void)index;
    STATREG_LOAD_ARRAY_(words, words);
    if (!statreg_within_(words, position, gate) ||
        !statreg_is_fast_(cell = (struct statreg_cell_ *)&words[position]))
        return false;
    count = statreg_save_(words, STATREG_OLD_COUNT_, cell->count);
    sum = (int64_t)statreg_save_(words, STATREG_OLD_SUM_, (uint64_t)cell->sum);
    squares = statreg_save_(words, STATREG_OLD_SQUARES_, cell->squares[0]);
    squares |= (__uint128_t)statreg_save_(words, STATREG_OLD_SQUARES_ + 1, cell->squares[1]) << 64;
    if (STATREG_UNLIKELY_(__builtin_add_overflow(sum, value, &sum)) ||
        STATREG_UNLIKELY_(
            __builtin_add_overflow(squares, (__uint128_t)((__int128_t)value * value), &squares)) ||
        !statreg_enter_(words, cell))
        return false;
    statreg_cell_widen_(words, cell, value);
    cell->sum = sum;
    __atomic_store_n(&cell->squares[0], (uint64_t)squares, __ATOMIC_RELAXED);
    __atomic_store_n(&cell->squares[1], (uint64_t)(squares >> 64), __ATOMIC_RELAXED);
    statreg_cell_count_(cell, count + 1);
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

/* A gauge's position is the address of its words, or 0 if it must take the slow path. So does a
 * thread that has no lane, as that is when a forked child makes its live file. */
STATREG_INLINE_ bool statreg_try_gauge_(const struct statreg_handle *handle, uint64_t gate,
                                        int64_t value, uint64_t index)
{
    struct statreg_gauge_words_ *words = (struct statreg_gauge_words_ *)handle->position_;
    uint64_t *lane;
    (void)index;
    STATREG_LOAD_ARRAY_(lane, words);
    if (!statreg_within_(lane, 0, gate) || STATREG_UNLIKELY_(!words))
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

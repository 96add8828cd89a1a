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

STATREG_INLINE_ void statreg_bank_add_(struct statreg_bank_ *bank, int64_t value)
{
    int64_t sum;
    if (STATREG_UNLIKELY_(__builtin_add_overflow(bank->sum, value, &sum)))
        bank->sum_carry += (value >> 63) | 1;
    bank->sum = sum;
    statreg_bump_(&bank->count, 1);
}

STATREG_INLINE_ void statreg_bank_widen_(struct statreg_bank_ *bank, int64_t value)
{
    if (STATREG_UNLIKELY_(value < bank->min))
        bank->min = value;
    if (STATREG_UNLIKELY_(value > bank->max))
        bank->max = value;
}

STATREG_INLINE_ void statreg_bank_square_(struct statreg_bank_ *bank, int64_t value)
{
    __uint128_t square = (__uint128_t)((__int128_t)value * value);
    bool carry;
#if defined(__x86_64__)
    __asm__("addq %3, %0\n\tadcq %4, %1"
            : "+m"(bank->squares[0]), "+m"(bank->squares[1]), "=@ccc"(carry)
            : "r"((uint64_t)square), "r"((uint64_t)(square >> 64)));
#else
    uint64_t low;
    /* The square's high word is at most 2^62, so adding the carry to it cannot wrap. */
    uint64_t high =
        (uint64_t)(square >> 64) + __builtin_add_overflow(bank->squares[0], (uint64_t)square, &low);
    bank->squares[0] = low;
    carry = __builtin_add_overflow(bank->squares[1], high, &bank->squares[1]);
#endif
    if (STATREG_UNLIKELY_(carry))
        bank->squares[2]++;
}

/*
 * Automatic buckets: one for each value up to 128, then 64 for each power of two. A bucket ends
 * on its bound, as Prometheus's `le` does. `log2` is that of value | 64, rounded down.
 */
STATREG_INLINE_ uint64_t statreg_bucket_of_(int64_t value, uint64_t log2)
{
    uint64_t shift = log2 - 6;
    return shift * 64 + (uint64_t)((value - 1) >> shift) + 1;
}

/* On a processor without lzcnt every histogram's cell has a detour flag, so this is not reached. */
STATREG_INLINE_ uint64_t statreg_log2_(uint64_t word)
{
#if defined(__x86_64__)
    __asm__("lzcntq %0, %0" : "+r"(word) : : "cc");
    return word ^ 63;
#else
    return (uint64_t)__builtin_clzll(word) ^ 63;
#endif
}

STATREG_INLINE_ bool statreg_try_counter_(const struct statreg_handle *handle, uint64_t gate,
                                          int64_t value, uint64_t index)
{
    uint64_t position = handle->position_, *counters;
    (void)index;
    STATREG_LOAD_ARRAY_(counters, counters);
    if (STATREG_UNLIKELY_((position | gate) >= counters[-1]))
        return false;
    statreg_bump_(&counters[position], (uint64_t)value);
    return true;
}

STATREG_INLINE_ bool statreg_try_avg_(const struct statreg_handle *handle, uint64_t gate,
                                      int64_t value, uint64_t index)
{
    uint64_t word = statreg_cell_word_(handle->position_, gate);
    struct statreg_cell_ *cell = statreg_cell_in_(word);
    uint64_t offset = statreg_offset_in_(word);
    (void)index;
    if (STATREG_UNLIKELY_(!word) || STATREG_UNLIKELY_(!statreg_enter_at_hint_(cell, offset)))
        return false;
    statreg_bank_add_(statreg_bank_at_(cell, offset), value);
    statreg_leave_(cell);
    return true;
}

STATREG_INLINE_ bool statreg_try_stddev_(const struct statreg_handle *handle, uint64_t gate,
                                         int64_t value, uint64_t index)
{
    uint64_t word = statreg_cell_word_(handle->position_, gate);
    struct statreg_cell_ *cell = statreg_cell_in_(word);
    uint64_t offset = statreg_offset_in_(word);
    (void)index;
    if (STATREG_UNLIKELY_(!word) || STATREG_UNLIKELY_(!statreg_enter_at_hint_(cell, offset)))
        return false;
    statreg_bank_add_(statreg_bank_at_(cell, offset), value);
    statreg_bank_square_(statreg_bank_at_(cell, offset), value);
    statreg_bank_widen_(statreg_bank_at_(cell, offset), value);
    statreg_leave_(cell);
    return true;
}

STATREG_INLINE_ bool statreg_try_histogram_(const struct statreg_handle *handle, uint64_t gate,
                                            int64_t value, uint64_t index)
{
    uint64_t word = statreg_cell_word_(handle->position_, gate);
    struct statreg_cell_ *cell = statreg_cell_in_(word);
    uint64_t offset = statreg_offset_in_(word), *page;
    if (STATREG_UNLIKELY_(!word) || STATREG_UNLIKELY_(value < 0) ||
        STATREG_UNLIKELY_(!statreg_enter_at_hint_(cell, offset)))
        return false;
    index = statreg_bucket_of_(value, statreg_log2_((uint64_t)value | 64));
    page = statreg_pages_(cell)[index / STATREG_PAGE_BINS_];
    if (STATREG_UNLIKELY_(!page))
        return false;
    ++*statreg_bin_at_(page, offset, index);
    statreg_bank_add_(statreg_bank_at_(cell, offset), value);
    statreg_bank_widen_(statreg_bank_at_(cell, offset), value);
    statreg_leave_(cell);
    return true;
}

/* A cell has the pages for all of its detail_count details. */
STATREG_INLINE_ bool statreg_try_detailed_(const struct statreg_handle *handle, uint64_t gate,
                                           int64_t value, uint64_t index)
{
    uint64_t word = statreg_cell_word_(handle->position_, gate);
    struct statreg_cell_ *cell = statreg_cell_in_(word);
    uint64_t offset = statreg_offset_in_(word);
    if (STATREG_UNLIKELY_(!word) || STATREG_UNLIKELY_(index >= cell->detail_count) ||
        STATREG_UNLIKELY_(!statreg_enter_at_hint_(cell, offset)))
        return false;
    *statreg_bin_at_(statreg_pages_(cell)[index / STATREG_PAGE_BINS_], offset, index) +=
        (uint64_t)value;
    statreg_bank_add_(statreg_bank_at_(cell, offset), value);
    statreg_leave_(cell);
    return true;
}

STATREG_INLINE_ void statreg_gauge_mark_updated_(struct statreg_gauge_words_ *words)
{
    /* Release: a publisher that clears the mark then reads a value at least as new. */
    __atomic_store_n(&words->updated, 1, __ATOMIC_RELEASE);
}

/* A gauge's position is the address of its words, or 0 if it must take the slow path. */
STATREG_INLINE_ bool statreg_try_gauge_(const struct statreg_handle *handle, uint64_t gate,
                                        int64_t value, uint64_t index)
{
    struct statreg_gauge_words_ *words = (struct statreg_gauge_words_ *)handle->position_;
    (void)index;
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

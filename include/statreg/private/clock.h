/* Private, but ABI: the inlined clock. lib/os/clock.c owns these words. */
#ifndef STATREG_PRIVATE_CLOCK_H
#define STATREG_PRIVATE_CLOCK_H

#ifndef STATREG_CHECK_HEADERS_
#pragma GCC system_header
#endif

#include <statreg/private/lane.h>

STATREG_BEGIN_

/* ns = cycles * scale / 2^32 + offset. While `scale` is 0, time comes from statreg_now_slowly_. */
struct __attribute__((aligned(64))) statreg_clock_words_ {
    uint64_t scale;
    uint64_t offset;
    uint64_t switches; /* here since a scope reads this cache line anyway */
    uint64_t floor;    /* a count below this means that the counter has been reset */
};

enum {
    STATREG_PAUSED_ = 1,
    STATREG_TRACING_SPANS_ = 2, /* the bits of the other types of event follow */
};

STATREG_API extern struct statreg_clock_words_ statreg_clock_;
STATREG_API uint64_t statreg_now_slowly_(void);

STATREG_INLINE_ uint64_t statreg_switches_(void)
{
    return __atomic_load_n(&statreg_clock_.switches, __ATOMIC_RELAXED);
}

STATREG_INLINE_ uint64_t statreg_scale_cycles_(uint64_t cycles, uint64_t scale)
{
    return (uint64_t)((__uint128_t)cycles * scale >> 32);
}

STATREG_INLINE_ uint64_t statreg_read_clock_(bool ordered, bool notices_reset)
{
    /* Acquire: pairs with the store that ends calibration, which follows those of the others. */
    uint64_t scale = __atomic_load_n(&statreg_clock_.scale, __ATOMIC_ACQUIRE);
    uint64_t least, offset, cycles;
    if (!STATREG_TUNED_ || STATREG_UNLIKELY_(!scale))
        return statreg_now_slowly_();
    /* Acquire: pairs with calibrate, so that a lowered floor comes with its offset. */
    least = notices_reset ? __atomic_load_n(&statreg_clock_.floor, __ATOMIC_ACQUIRE) : 0;
    offset = __atomic_load_n(&statreg_clock_.offset, __ATOMIC_RELAXED);
    if (ordered)
        statreg_await_loads_();
    cycles = statreg_cycles_();
    if (STATREG_UNLIKELY_(cycles < least))
        return statreg_now_slowly_();
    return statreg_scale_cycles_(cycles, scale) + offset;
}

/*
 * The two ends of a duration in one thread, which need no fence. If the counter was reset in
 * between, the duration is negative, and the caller must read the clock again. One that cannot
 * ends with statreg_start_time_.
 */
STATREG_INLINE_ uint64_t statreg_start_time_(void)
{
    return statreg_read_clock_(false, true);
}

STATREG_INLINE_ uint64_t statreg_end_time_(void)
{
    return statreg_read_clock_(false, false);
}

/* The library defines this as nothing in one file, to give the function a real symbol. */
#ifndef STATREG_PUBLIC_CLOCK_
#define STATREG_PUBLIC_CLOCK_ STATREG_INLINE_
#endif

STATREG_PUBLIC_CLOCK_ uint64_t statreg_now(void)
{
    return statreg_read_clock_(true, true);
}

STATREG_END_

#endif

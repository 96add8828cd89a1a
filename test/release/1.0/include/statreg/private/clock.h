/* Private, but ABI: the inlined clock. lib/core/clock.c owns these words. */
#ifndef STATREG_PRIVATE_CLOCK_H
#define STATREG_PRIVATE_CLOCK_H

#include <statreg/private/lane.h>

STATREG_BEGIN_

/* ns = cycles * scale / 2^32 + offset. While `scale` is 0, time comes from statreg_now_slowly_. */
struct __attribute__((aligned(64))) statreg_clock_words_ {
    uint64_t scale;
    uint64_t offset;
    uint64_t switches; /* here since a scope reads this cache line anyway */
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

STATREG_INLINE_ uint64_t statreg_cycles_(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t cycles;
    __asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(cycles));
    return cycles;
#endif
}

STATREG_INLINE_ uint64_t statreg_scale_cycles_(uint64_t cycles, uint64_t scale)
{
    return (uint64_t)((__uint128_t)cycles * scale >> 32);
}

/* The library defines this as nothing in one file, to give the function a real symbol. */
#ifndef STATREG_PUBLIC_CLOCK_
#define STATREG_PUBLIC_CLOCK_ STATREG_INLINE_
#endif

STATREG_PUBLIC_CLOCK_ uint64_t statreg_now(void)
{
    /* Acquire: pairs with the store that ends calibration, which follows that of `offset`. */
    uint64_t scale = __atomic_load_n(&statreg_clock_.scale, __ATOMIC_ACQUIRE);
    if (STATREG_UNLIKELY_(!scale))
        return statreg_now_slowly_();
    return statreg_scale_cycles_(statreg_cycles_(), scale) + statreg_clock_.offset;
}

STATREG_END_

#endif

/* Integers modulo 2^256 in two's complement: room for a count times a sum of squares. */
#ifndef SRG_WIDE_H
#define SRG_WIDE_H

#include <statreg/snapshot.h>

struct srg_wide {
    uint64_t words[4]; /* least significant first */
};

static inline __int128_t srg_from_int128(struct statreg_int128 value)
{
    return (__int128_t)((__uint128_t)(uint64_t)value.high << 64 | value.low);
}

static inline struct statreg_int128 srg_to_int128(__int128_t value)
{
    return (struct statreg_int128){(uint64_t)value, (int64_t)(value >> 64)};
}

static inline bool srg_narrow(__int128_t value, int64_t *narrow)
{
    *narrow = (int64_t)value;
    return *narrow == value;
}

static inline bool srg_wide_negative(struct srg_wide value)
{
    return value.words[3] >> 63;
}

/* A publish does this for every cell, so it is inlined and in place. */
static inline void srg_wide_increase(struct srg_wide *sum, const struct srg_wide *more)
{
    bool carry = false;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        uint64_t word;
        bool first = __builtin_add_overflow(more->words[i], (uint64_t)carry, &word);
        carry = __builtin_add_overflow(sum->words[i], word, &sum->words[i]) || first;
    }
}

static inline struct srg_wide srg_wide_add(struct srg_wide a, struct srg_wide b)
{
    srg_wide_increase(&a, &b);
    return a;
}

struct srg_wide srg_wide_of(__int128_t value);
struct srg_wide srg_wide_subtract(struct srg_wide a, struct srg_wide b);
struct srg_wide srg_wide_multiply(struct srg_wide a, struct srg_wide b);
/* For a value that is not negative. */
long double srg_wide_real(struct srg_wide value);

#endif

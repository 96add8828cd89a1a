#include "base/wide.h"

enum {
    WIDE_WORDS = 4
};

struct srg_wide srg_wide_of(__int128_t value)
{
    uint64_t sign = value < 0 ? UINT64_MAX : 0;
    return (struct srg_wide){{(uint64_t)value, (uint64_t)(value >> 64), sign, sign}};
}

struct srg_wide srg_wide_subtract(struct srg_wide a, struct srg_wide b)
{
    for (int i = 0; i < WIDE_WORDS; i++)
        b.words[i] = ~b.words[i];
    return srg_wide_add(srg_wide_add(a, b), srg_wide_of(1));
}

struct srg_wide srg_wide_multiply(struct srg_wide a, struct srg_wide b)
{
    struct srg_wide product = {{0}};
    for (int i = 0; i < WIDE_WORDS; i++) {
        __uint128_t carry = 0;
        for (int j = 0; i + j < WIDE_WORDS; j++) {
            carry += (__uint128_t)a.words[i] * b.words[j] + product.words[i + j];
            product.words[i + j] = (uint64_t)carry;
            carry >>= 64;
        }
    }
    return product;
}

long double srg_wide_real(struct srg_wide value)
{
    long double real = 0;
    for (int i = WIDE_WORDS - 1; i >= 0; i--)
        real = real * 0x1p64L + value.words[i];
    return real;
}

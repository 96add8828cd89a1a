#include "export/number.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned __int128 uint128;

enum {
    WORD_DIGITS = 19 /* the most digits that always fit in 64 bits */
};

static const uint64_t powers_of_ten[WORD_DIGITS + 1] = {
    1,
    10,
    100,
    1000,
    10000,
    100000,
    1000000,
    10000000,
    100000000,
    1000000000,
    10000000000,
    100000000000,
    1000000000000,
    10000000000000,
    100000000000000,
    1000000000000000,
    10000000000000000,
    100000000000000000,
    1000000000000000000,
    10000000000000000000U,
};

#define PAIRS_FROM(tens)                                                                  \
#tens "0" #tens "1" #tens "2" #tens "3" #tens "4" #tens "5" #tens "6" #tens "7" #tens \
          "8" #tens "9"
static const char digit_pairs[] = PAIRS_FROM(0) PAIRS_FROM(1) PAIRS_FROM(2) PAIRS_FROM(3)
    PAIRS_FROM(4) PAIRS_FROM(5) PAIRS_FROM(6) PAIRS_FROM(7) PAIRS_FROM(8) PAIRS_FROM(9);

char *srg_format_padded(char *to, uint64_t value, unsigned width)
{
    unsigned left = width;
    for (; left >= 2; left -= 2, value /= 100)
        memcpy(to + left - 2, digit_pairs + value % 100 * 2, 2);
    if (left)
        *to = (char)('0' + value % 10);
    return to + width;
}

char *srg_format_uint(char *to, uint64_t value)
{
    /* 1233 / 4096 is log10(2), so the guess is the number of digits or one less. */
    unsigned guess = (unsigned)(64 - __builtin_clzll(value | 1)) * 1233 / 4096;
    return srg_format_padded(to, value, guess + ((value | 1) >= powers_of_ten[guess]));
}

char *srg_format_int(char *to, int64_t value)
{
    if (value >= 0)
        return srg_format_uint(to, (uint64_t)value);
    *to = '-';
    return srg_format_uint(to + 1, -(uint64_t)value);
}

char *srg_format_uint192(char *to, const uint64_t words[3])
{
    uint64_t rest[3] = {words[0], words[1], words[2]};
    uint64_t groups[3];
    size_t count = 0;

    while (rest[1] || rest[2]) {
        uint128 carry = 0;
        for (size_t i = 3; i-- > 0;) {
            carry = carry << 64 | rest[i];
            rest[i] = (uint64_t)(carry / powers_of_ten[WORD_DIGITS]);
            carry %= powers_of_ten[WORD_DIGITS];
        }
        groups[count++] = (uint64_t)carry;
    }
    to = srg_format_uint(to, rest[0]);
    while (count > 0)
        to = srg_format_padded(to, groups[--count], WORD_DIGITS);
    return to;
}

char *srg_format_int128(char *to, __int128_t value)
{
    if (value == (int64_t)value)
        return srg_format_int(to, (int64_t)value);
    uint128 magnitude = (uint128)value;
    if (value < 0) {
        *to++ = '-';
        magnitude = -magnitude;
    }
    return srg_format_uint192(to, (uint64_t[3]){(uint64_t)magnitude, (uint64_t)(magnitude >> 64)});
}

char *srg_insert_point(char *start, char *end, unsigned decimals)
{
    if (*start == '0')
        return end;
    for (; decimals && end[-1] == '0'; decimals--)
        end--;
    if (decimals == 0)
        return end;
    size_t length = (size_t)(end - start), zeros = length > decimals ? 0 : decimals + 1 - length;
    memmove(start + zeros, start, length);
    memset(start, '0', zeros);
    char *point = end + zeros - decimals;
    memmove(point + 1, point, decimals);
    *point = '.';
    return point + 1 + decimals;
}

char *srg_format_scaled(char *to, __int128_t value, unsigned decimals)
{
    char *end = srg_format_int128(to, value);
    return decimals ? srg_insert_point(to + (value < 0), end, decimals) : end;
}

/*
 * The shortest digits of a value from 2^-13 to 2^53 that is not whole, by Steele and White's
 * method: stop once the digits are nearer to it than to either neighbour. In this range 128 bits
 * hold every step exactly, which is many times faster than printf's long arithmetic.
 */
static char *format_fraction(char *to, double value)
{
    int exponent;
    uint64_t mantissa = (uint64_t)(frexp(value, &exponent) * 0x1p53);
    int point = DBL_MANT_DIG - exponent + 1;
    const uint128 one = (uint128)1 << point;
    uint128 rest = ((uint128)mantissa << 1) & (one - 1);
    /* Half the gap to a neighbour. A power of two has a nearer one, but ends exactly before that.
     */
    uint128 margin = 1;

    to = srg_format_uint(to, (uint64_t)value);
    *to++ = '.';
    for (;;) {
        rest *= 10;
        margin *= 10;
        unsigned digit = (unsigned)(rest >> point);
        rest &= one - 1;
        if (rest < margin || one - rest < margin) {
            bool round_up = 2 * rest > one || (2 * rest == one && digit % 2);
            *to++ = (char)('0' + digit + round_up);
            return to;
        }
        *to++ = (char)('0' + digit);
    }
}

static char *format_extreme(char *to, double value)
{
    /* The "C" locale is a static object in glibc and musl, so this cannot fail. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t previous = uselocale(plain);
    int length = 0;

    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        length = snprintf(to, SRG_NUMBER_MAX / 2, "%.*g", digits, value);
        if (strtod(to, NULL) == value)
            break;
    }
    uselocale(previous);
    freelocale(plain);
    return to + length;
}

char *srg_format_double(char *to, double value)
{
    if (isnan(value))
        return mempcpy(to, "NaN", 3);
    if (isinf(value))
        return mempcpy(to, value > 0 ? "+Inf" : "-Inf", 4);
    if (signbit(value)) {
        *to++ = '-';
        value = -value;
    }
    if (value > 0x1p53 || (value < 0x1p-13 && value != 0))
        return format_extreme(to, value);
    if ((double)(int64_t)value == value)
        return srg_format_uint(to, (uint64_t)value);
    return format_fraction(to, value);
}

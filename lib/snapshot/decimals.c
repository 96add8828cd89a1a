#include "snapshot/decimals.h"

#include <sys/param.h>

#include "base/float_flags.h"
#include "snapshot/kinds.h"

bool srg_steps_of(int64_t bits, uint64_t decimals, int64_t *steps)
{
    const uint64_t one = UINT64_C(1) << 52;
    /* A subnormal is taken for a little more than it is, and comes to 0 all the same. */
    uint64_t mantissa = (uint64_t)bits % one + one;
    int fraction_bits = 1075 - (int)((uint64_t)bits >> 52 & 0x7ff);
    __uint128_t size = (__uint128_t)mantissa * (uint64_t)srg_power_of_ten(decimals);

    if (fraction_bits < -10)
        return false;
    size = fraction_bits > 0 ? ((size >> MIN(fraction_bits - 1, 127)) + 1) / 2
                             : size << -fraction_bits;
    if (size > INT64_MAX)
        return false;
    *steps = bits < 0 ? -(int64_t)size : (int64_t)size;
    return true;
}

double srg_real_of_steps(volatile int64_t steps, uint64_t decimals)
{
    SRG_KEEP_FLOAT_FLAGS;
    volatile double real = (double)steps / (double)srg_power_of_ten(decimals);
    return real;
}

unsigned statreg_stat_decimals(const struct statreg_stat *stat)
{
    if (!statreg_kind_get_info(stat->kind) || !srg_kinds[stat->kind].has_decimals)
        return 0;
    return stat->options && stat->options->decimals
               ? (unsigned)MIN(stat->options->decimals, STATREG_MAX_DECIMALS)
               : SRG_DEFAULT_DECIMALS;
}

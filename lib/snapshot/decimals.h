/* The real kinds keep their figures as whole steps of 10^-decimals. */
#ifndef SRG_DECIMALS_H
#define SRG_DECIMALS_H

#include <statreg/figures.h>

enum {
    SRG_DEFAULT_DECIMALS = 6
};

/* Up to 10^STATREG_MAX_DECIMALS. */
static inline int64_t srg_power_of_ten(uint64_t exponent)
{
    int64_t power = 1;
    while (exponent--)
        power *= 10;
    return power;
}

/* How many steps make 1 of the stat's unit. */
static inline long double srg_stat_scale(const struct statreg_stat *stat)
{
    return (long double)srg_power_of_ten(statreg_stat_decimals(stat));
}

/*
 * The nearest number of steps to the double with these bits; halves go away from 0. False if it is
 * not finite, or int64 cannot hold that. It uses no floating point.
 */
bool srg_steps_of(int64_t bits, uint64_t decimals, int64_t *steps);
/* The reverse, rounded. It leaves the floating-point flags as they were. */
double srg_real_of_steps(int64_t steps, uint64_t decimals);

#endif

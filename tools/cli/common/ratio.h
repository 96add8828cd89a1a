#ifndef CLI_RATIO_H
#define CLI_RATIO_H

#include <statreg/ratio.h>

#include "common/history.h"

/*
 * A ratio of `snapshot` in each of `count` periods from `first` on: what the numerator gained, over
 * what the denominator did. NaN where that is undefined or not known, as for a sum of samples.
 */
void ratio_in_periods(const struct statreg_ratio *ratio, const statreg_snapshot *snapshot,
                      const struct history *history, size_t first, size_t count, double *values);

#endif

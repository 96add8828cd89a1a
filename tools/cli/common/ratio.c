#include "common/ratio.h"

#include <math.h>
#include <stdlib.h>

#include "common/figure.h"
#include "common/message.h"

void ratio_in_periods(const struct statreg_ratio *ratio, const statreg_snapshot *snapshot,
                      const struct history *history, size_t first, size_t count, double *values)
{
    double(*sides)[2] = allocated(calloc(count + 1, sizeof *sides));
    size_t terms = ratio->numerator_count + ratio->denominator_count, gauges = 0;
    bool known = !isnan(ratio->numerator) && !isnan(ratio->denominator);

    for (size_t term = 0; term < terms; term++) {
        struct statreg_stat stat;
        expect_success(statreg_snapshot_at(snapshot, ratio->stats[term], &stat));
        const struct series *series = history_find(history, &stat, WHOLE_STAT);
        known &= !has_samples(&stat) && (series || !is_gauge(&stat));
        gauges += is_gauge(&stat);
        for (size_t i = 0; i < count; i++)
            sides[i][term >= ratio->numerator_count] += history_value(history, series, first + i);
    }
    /* The history has levels of gauges and rates of totals, which do not mix. */
    known &= gauges == 0 || gauges == terms;
    for (size_t i = 0; i < count; i++)
        values[i] = known && sides[i][1] != 0 ? sides[i][0] / sides[i][1] : NAN;
    free(sides);
}

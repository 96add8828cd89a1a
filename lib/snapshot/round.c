#include "snapshot/round.h"

#include <string.h>

/* Ten bounds that follow `from`, and then fifty. */
#define TEN(from, step)                                                                     \
    (from) + (step), (from) + 2 * (step), (from) + 3 * (step), (from) + 4 * (step),         \
        (from) + 5 * (step), (from) + 6 * (step), (from) + 7 * (step), (from) + 8 * (step), \
        (from) + 9 * (step), (from) + 10 * (step)
#define FIFTY(from, step)                                                              \
    TEN(from, step), TEN((from) + 10 * (step), step), TEN((from) + 20 * (step), step), \
        TEN((from) + 30 * (step), step), TEN((from) + 40 * (step), step)

/* From 100 to 1000 units: to 200 by 2, to 500 by 5, and then by 10. */
#define ROUND_DECADE(unit)                                          \
    FIFTY(100 * (unit), 2 * (unit)), TEN(200 * (unit), 5 * (unit)), \
        FIFTY(250 * (unit), 5 * (unit)), FIFTY(500 * (unit), 10 * (unit))
#define THREE_DECADES(unit) \
    ROUND_DECADE(unit), ROUND_DECADE(10 * (unit)), ROUND_DECADE(100 * (unit))

/* Stored snapshots are known by these numbers, so they can never change. */
const int64_t statreg_round_bounds_[] = {
    0,
    FIFTY(0, 1),
    FIFTY(50, 1),
    THREE_DECADES(INT64_C(1)),
    THREE_DECADES(INT64_C(1000)),
    THREE_DECADES(INT64_C(1000000)),
    THREE_DECADES(INT64_C(1000000000)),
};

bool srg_has_round_bounds(const struct statreg_options *options)
{
    return options->bound_count == STATREG_ROUND_BOUND_COUNT_ && options->bounds &&
           (options->bounds == statreg_round_bounds_ ||
            memcmp(options->bounds, statreg_round_bounds_, sizeof statreg_round_bounds_) == 0);
}

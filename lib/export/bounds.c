#include "export/bounds.h"

#include <statreg/figures.h>
#include <sys/param.h>

#include "snapshot/buckets.h"
#include "snapshot/round.h"

enum {
    DEFAULT_BOUNDS = 40 /* 0, then the powers of two */
};

/* 0, 1, 5, and then 10, 25 and 50 times each power of ten. */
static int64_t round_bound_after(int64_t bound)
{
    int64_t digits = bound;

    if (bound < 5)
        return bound ? 5 : 1;
    while (digits % 10 == 0)
        digits /= 10;
    return digits == 1 ? bound / 2 * 5 : bound * 2;
}

/* Readers hold a bound as a double, which might not tell this one from the next. */
static bool is_blurred(const struct statreg_options *options, size_t index)
{
    const int64_t *bound = &options->bounds[index];
    return index + 1 < options->bound_count && bound[1] - bound[0] <= bound[0] >> 52;
}

/* Finer steps than millionths take more, to reach as far in the stat's unit. */
static size_t default_bound_count(const struct statreg_stat *stat)
{
    return MIN(DEFAULT_BOUNDS + (MAX(statreg_stat_decimals(stat), 6) - 6) * 10 / 3, 63);
}

bool srg_next_bound(struct srg_bound_walk *walk, const struct statreg_stat *stat)
{
    const struct statreg_options *options = stat->options;

    if (walk->step == 0)
        walk->is_round = srg_has_round_bounds(options);
    if (walk->is_round) {
        if (walk->bound == options->bounds[options->bound_count - 1])
            return false;
        walk->bound = walk->step ? round_bound_after(walk->bound) : 0;
    } else if (options->bound_count) {
        if (walk->step == options->bound_count)
            return false;
        while (is_blurred(options, walk->step))
            walk->step++;
        walk->bound = options->bounds[walk->step];
    } else {
        if (walk->step == default_bound_count(stat))
            return false;
        walk->bound = (INT64_C(1) << walk->step) / 2;
    }
    walk->step++;

    size_t last = srg_bucket_of(options, walk->bound);
    for (; walk->bin < stat->bin_count && stat->first_bin + walk->bin <= last; walk->bin++)
        walk->count += stat->bins[walk->bin];
    return true;
}

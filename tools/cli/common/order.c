#include "common/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/message.h"

static long double ns_in(const char *unit)
{
    return !unit                          ? 1
           : strcmp(unit, "us") == 0      ? 1e3
           : strcmp(unit, "ms") == 0      ? 1e6
           : strcmp(unit, "seconds") == 0 ? 1e9
                                          : 1;
}

int compare_figures(long double a, long double b, bool reverse)
{
    if (isnan(a) || isnan(b))
        return !!isnan(a) - !!isnan(b);
    return reverse ? (a > b) - (a < b) : (a < b) - (a > b);
}

static int by_rank(const void *left, const void *right, void *context)
{
    const long double *ranks = context;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int order = compare_figures(ranks[a], ranks[b], false);
    return order ? order : (a > b) - (a < b);
}

size_t *order_stats(const statreg_snapshot *snapshot, const struct filter *filter,
                    const struct order *order, size_t *count)
{
    size_t room = statreg_snapshot_count(snapshot) + 1;
    size_t *indexes = allocated(calloc(room, sizeof *indexes));
    long double *ranks = allocated(calloc(room, sizeof *ranks));
    struct statreg_stat stat;

    *count = 0;
    for (size_t i = 0; statreg_snapshot_at(snapshot, i, &stat) == 0; i++) {
        if (!statreg_key_matches(stat.key, filter->patterns, filter->count))
            continue;
        indexes[(*count)++] = i;
        long double rank = -(long double)i;
        if (order->rank)
            rank = order->rank(order->context, i);
        else if (order->by_figure)
            rank = listed_figure(&stat, order->figure) * ns_in(figure_unit(&stat, order->figure));
        ranks[i] = order->reverse ? -rank : rank;
    }
    qsort_r(indexes, *count, sizeof *indexes, by_rank, ranks);
    free(ranks);
    return indexes;
}

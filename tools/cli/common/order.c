#include "common/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/message.h"

void order_argument(struct order *order, const char *text)
{
    order->figure = figure_argument("--sort", text, "key");
    order->by_figure = order->figure != FIGURES;
}

static long double ns_in(const char *unit)
{
    return !unit                          ? 1
           : strcmp(unit, "us") == 0      ? 1e3
           : strcmp(unit, "ms") == 0      ? 1e6
           : strcmp(unit, "seconds") == 0 ? 1e9
                                          : 1;
}

static long double size_of(const struct statreg_stat *stat, enum figure figure)
{
    if (figure == FIGURE_VALUE && !(figures_of(stat) & FIGURE_BIT(VALUE)))
        figure = FIGURE_SUM;
    return figure_value(stat, figure) * ns_in(figure_unit(stat, figure));
}

static int lowest_first(const void *left, const void *right, void *context)
{
    const long double *ranks = context;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    if (!isnan(ranks[a]) != !isnan(ranks[b]))
        return isnan(ranks[a]) ? 1 : -1;
    return ranks[a] < ranks[b] ? -1 : ranks[a] > ranks[b] ? 1 : (a > b) - (a < b);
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
        if (!filter_passes(filter, stat.key))
            continue;
        indexes[(*count)++] = i;
        long double rank = order->by_figure ? -size_of(&stat, order->figure) : i;
        ranks[i] = order->reverse ? -rank : rank;
    }
    qsort_r(indexes, *count, sizeof *indexes, lowest_first, ranks);
    free(ranks);
    return indexes;
}

/* The order in which stats are listed. */
#ifndef CLI_ORDER_H
#define CLI_ORDER_H

#include "common/arguments.h"
#include "common/figure.h"

/* Zeroed, it is the order of the keys. Any other has the greatest first, and ties by key. */
struct order {
    bool by_figure; /* times compare across units */
    enum statreg_figure figure;
    long double (*rank)(const void *context, size_t index); /* unless NULL, instead of a figure */
    const void *context;
    bool reverse;
};

/* Greatest first, and NaN last whichever the direction. */
int compare_figures(long double a, long double b, bool reverse);

/* The indexes of the stats that pass the filter, in order. The caller frees them. */
size_t *order_stats(const statreg_snapshot *snapshot, const struct filter *filter,
                    const struct order *order, size_t *count);

#endif

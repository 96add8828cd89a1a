/* The order in which stats are listed. */
#ifndef CLI_ORDER_H
#define CLI_ORDER_H

#include "common/figure.h"
#include "common/filter.h"

/* Zeroed, it is the order of the keys. */
struct order {
    /*
     * Greatest first, then the stats that lack the figure, and ties by key. Times compare across
     * units. As in the table, the value of a stat that has samples is their sum.
     */
    bool by_figure;
    enum figure figure;
    bool reverse; /* stats that lack the figure stay last */
};

/* Reads the value of --sort: "key", or the name of a figure. */
void order_argument(struct order *order, const char *text);

/* The indexes of the stats that pass the filter, in order. The caller frees them. */
size_t *order_stats(const statreg_snapshot *snapshot, const struct filter *filter,
                    const struct order *order, size_t *count);

#endif

/* Which rows or nodes the screen lists, and in what order. */
#ifndef CLI_TOP_LISTING_H
#define CLI_TOP_LISTING_H

#include "top/frame.h"

enum view {
    STATS,
    TIMER_TREE,
    TIMER_NAMES,
    VIEWS
};

enum column {
    NAME,
    VALUE,
    RATE,
    TREND,
    TOTAL,
    TOTAL_PERCENT,
    SELF,
    SELF_PERCENT,
    COUNT,
    MEAN,
    P50,
    P90,
    P99,
    MAX,
    THREADS,
    COLUMNS
};

struct sort {
    enum column column; /* names ascend and figures descend */
    bool reverse;
};

struct listing {
    size_t *lines; /* indexes of rows, or of nodes */
    size_t count;
};

/* The view's tree, or NULL. */
const statreg_tree *tree_of(const struct frame *frame, enum view view);

/* `search` is text to be found, with wildcards, or after a ! to be avoided. */
void list_lines(struct listing *listing, const struct frame *frame, enum view view,
                struct sort sort, const char *search);

/* The figure that a column has for a line; NaN if it has none. */
long double row_figure(const struct row *row, const struct statreg_stat *stat, enum column column);
long double node_figure(const struct statreg_tree_node *node, enum column column);

#endif

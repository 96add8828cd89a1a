/* What differs between two snapshots, which of it fails, and the table that diff prints. */
#ifndef CLI_CHANGE_H
#define CLI_CHANGE_H

#include "common/figure.h"

enum direction {
    EITHER_WAY,
    UP,
    DOWN,
};

struct criteria {
    uint64_t figures; /* a set; if empty, each kind's main ones */
    double threshold; /* in percent of the figure before */
    double tolerance; /* in the figure's own unit */
    enum direction direction;
    bool allow_added, allow_removed;
};

enum change_type {
    FIGURE_CHANGED,
    KEY_ADDED,
    KEY_REMOVED,
    KIND_CHANGED,
    UNIT_CHANGED,
};

struct change {
    enum change_type type;
    bool fails;
    const struct statreg_stat *before, *after; /* NULL where the key is missing */

    /* FIGURE_CHANGED */
    enum statreg_figure figure;
    const char *detail; /* or NULL */
    long double from, to;
};

/* Infinite from 0, and NaN if either figure is undefined. */
double change_percent(const struct change *change);

typedef void change_visitor(void *context, const struct change *change);

/* Visits the changes in the order of the keys. */
void visit_changes(const statreg_snapshot *before, const statreg_snapshot *after,
                   const struct criteria *criteria, change_visitor *visit, void *context);

/* Returns whether any change fails. `brief` lists only those. An empty table is left out. */
bool print_changes(const statreg_snapshot *before, const statreg_snapshot *after,
                   const struct criteria *criteria, bool brief);

#endif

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
    uint64_t figures;  /* a set */
    bool main_figures; /* each kind's, instead */
    bool self_time;    /* of timers, as well */
    double threshold;  /* in percent of the figure before */
    double tolerance;  /* in the figure's own unit */
    enum direction direction;
    bool allow_added, allow_removed;
};

struct compared_run {
    statreg_snapshot *stats;
    statreg_snapshot *self_times; /* NULL unless the criteria ask for them */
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
    bool is_self_time;  /* the figure is then the sum, of which it is a part */
    const char *detail; /* or NULL */
    long double from, to;
};

/* Infinite from 0, and NaN if either figure is undefined. */
double change_percent(const struct change *change);

typedef void change_visitor(void *context, const struct change *change);

/* Visits the changes in the order of the keys. */
void visit_changes(const struct compared_run *before, const struct compared_run *after,
                   const struct criteria *criteria, change_visitor *visit, void *context);

/* Returns whether any change fails. `brief` lists only those. An empty table is left out. */
bool print_changes(const struct compared_run *before, const struct compared_run *after,
                   const struct criteria *criteria, bool brief);

#endif

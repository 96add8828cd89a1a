/*
 * Says which figures each kind of stat has, and gives their values. A figure is one part of a
 * stat's result, such as its count, mean or max. Code that asks these calls, instead of testing the
 * kind, also works for kinds that come later. Nothing here locks or allocates.
 */
#ifndef STATREG_FIGURES_H
#define STATREG_FIGURES_H

#include <statreg/snapshot.h>

STATREG_BEGIN_

/* Names a figure. Later versions may add figures. */
enum statreg_figure {
    STATREG_FIGURE_VALUE,
    STATREG_FIGURE_COUNT,
    STATREG_FIGURE_SUM,
    STATREG_FIGURE_MEAN,
    STATREG_FIGURE_MIN,
    STATREG_FIGURE_MAX,
    STATREG_FIGURE_STDDEV,
    STATREG_FIGURE_SQUARES,
    STATREG_FIGURE_OFFSET,
    STATREG_FIGURE_DETAILS,
    STATREG_FIGURE_P50,
    STATREG_FIGURE_P90,
    STATREG_FIGURE_P99,
    STATREG_FIGURE_P999,
    STATREG_FIGURE_BUCKETS,
    STATREG_FIGURE_PARALLEL,
    STATREG_FIGURE_WARMUPS,
    STATREG_FIGURE_WORK,
    STATREG_FIGURE_RATE,
};

/* Gives the bit that stands for a figure in a set of figures. */
#define STATREG_FIGURE_BIT(figure) (UINT64_C(1) << (figure))

/* Describes a figure. Later versions may add members at the end. */
struct statreg_figure_info {
    const char *name; /* in a JSON snapshot */
    bool is_derived;  /* worked out from the others, as a mean is, and so never stored */
    bool is_measure;  /* a number that people read and compare, unlike `squares` or `buckets` */
    bool has_unit;    /* in the stat's unit, unlike a count */
};

/* Describes a kind of stat. Later versions may add members at the end. */
struct statreg_kind_info {
    const char *name;       /* in a JSON snapshot */
    uint64_t figures;       /* that every stat of the kind has */
    uint64_t range_figures; /* that it has as well with the option `range` */
    uint64_t main_figures;  /* the few that say how it is doing */
    bool is_gauge;          /* its value is a level, which a reset leaves and a merge replaces */
    bool is_real;           /* its value and extremes are in `real`, `real_min` and `real_max` */
    bool is_profile;        /* a timer or a region: always in ns */
    bool has_decimals;      /* its integer members count steps of 10^-decimals */
    enum statreg_kind stored_as; /* the integer kind whose members it then uses; else itself */
};

/*
 * Gives the description of a figure or a kind. Past the last one it gives NULL, which ends a loop
 * and is no error.
 */
STATREG_API const struct statreg_figure_info *statreg_figure_get_info(enum statreg_figure figure);
STATREG_API const struct statreg_kind_info *statreg_kind_get_info(enum statreg_kind kind);

/* Gives the set of figures that a stat has. Test it with STATREG_FIGURE_BIT. */
STATREG_API uint64_t statreg_stat_figures(const struct statreg_stat *stat);

/*
 * Gives how many of the digits in a stat's integer members come after the point. With 6, a `value`
 * of 1500000 means 1.5. It is 0 for a kind without decimals.
 */
STATREG_API unsigned statreg_stat_decimals(const struct statreg_stat *stat);

/*
 * Gives one figure of a stat, in the stat's unit. A long double holds any whole 64-bit figure
 * exactly. The result is NaN if the stat lacks the figure, or if the figure is no measure, as
 * `buckets` is not. It is also NaN if the figure is undefined or unknown, like the min of no
 * samples.
 */
STATREG_API long double statreg_stat_figure(const struct statreg_stat *stat,
                                            enum statreg_figure figure);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/figures.h>
#endif

#endif

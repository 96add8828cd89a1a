/* What the commands make of the library's tables of kinds and figures. */
#ifndef CLI_FIGURE_H
#define CLI_FIGURE_H

#include <statreg/figures.h>

enum {
    MOST_FIGURES = 64 /* the bits of a set */
};

/* The figures that people read, in the order of the table's columns. */
struct measures {
    enum statreg_figure figures[MOST_FIGURES];
    size_t count;
};

struct measures list_measures(void);

/* Reads an option's value: the name of a measure, or else `other`, which gives false. */
bool figure_argument(const char *option, const char *text, const char *other,
                     enum statreg_figure *figure);

/* As in the table, the value of a stat that has samples is their sum. */
long double listed_figure(const struct statreg_stat *stat, enum statreg_figure figure);

/* The stat's unit, or NULL for a figure that counts something else. */
const char *figure_unit(const struct statreg_stat *stat, enum statreg_figure figure);

/* A stat that names no unit may be in any. */
bool units_differ(const struct statreg_stat *a, const struct statreg_stat *b);

/* A stat is a gauge, has samples, or else is a total. */
bool is_gauge(const struct statreg_stat *stat);
bool has_samples(const struct statreg_stat *stat);

#endif

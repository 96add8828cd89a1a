/* A stat's figures by name, as in the JSON snapshot. */
#ifndef CLI_FIGURE_H
#define CLI_FIGURE_H

#include <statreg/snapshot.h>

enum figure {
    FIGURE_VALUE,
    FIGURE_COUNT,
    FIGURE_SUM,
    FIGURE_MEAN,
    FIGURE_STDDEV,
    FIGURE_MIN,
    FIGURE_P50,
    FIGURE_P90,
    FIGURE_P99,
    FIGURE_P999,
    FIGURE_MAX,
    FIGURE_WARMUPS,
    FIGURE_WORK,
    FIGURE_RATE,
    FIGURES
};

/* A set of figures has this bit for each. */
#define FIGURE_BIT(name) (1U << FIGURE_##name)

extern const char *const figure_names[FIGURES];

/* Reads an option's value: the name of a figure, or else `other`, which gives FIGURES. */
enum figure figure_argument(const char *option, const char *text, const char *other);

/* The set of figures that the stat has, defined or not. */
unsigned figures_of(const struct statreg_stat *stat);

/* NaN if the stat lacks the figure or has too few samples. A long double holds any int64. */
long double figure_value(const struct statreg_stat *stat, enum figure figure);

/* The stat's unit, or NULL for a figure that counts something else. */
const char *figure_unit(const struct statreg_stat *stat, enum figure figure);

/* A stat that names no unit may be in any. */
bool units_differ(const struct statreg_stat *a, const struct statreg_stat *b);

#endif

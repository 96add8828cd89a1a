/* Figures and bars, written at the cursor. */
#ifndef CLI_TOP_DRAWING_H
#define CLI_TOP_DRAWING_H

#include "top/terminal.h"

/* Each is set to the right of `width` columns, and leaves at least the first of them blank. */
void put_right(const char *text, int width);
/* A figure that is too wide loses its last digits, never its magnitude. */
void put_figure(long double value, const char *unit, const char *suffix, int width);
void put_rate(long double rate, const char *unit, int width);

/* The least and the greatest of the finite values and 0. */
struct scale {
    double low, high;
};

struct scale scale_of(const double *values, size_t count);
/* A column for each finite value, in `height` lines from the cursor's downwards. */
void put_columns(const double *values, size_t count, int height, enum style style);
/* A bar that fills this fraction of `width` columns. Only 0 leaves no mark. */
void put_bar(double fraction, int width);

#endif

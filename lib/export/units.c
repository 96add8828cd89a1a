#include "export/units.h"

#include <math.h>
#include <string.h>

#include "export/number.h"

struct srg_unit {
    const char *name;
    const char *const *symbols; /* smallest first, ending in NULL */
    double step;                /* from one symbol to the next */
    double size;                /* of this unit, in the smallest */
};

static const char *const time_symbols[] = {" ns", " us", " ms", " s", NULL};
static const char *const size_symbols[] = {" B",   " KiB", " MiB", " GiB",
                                           " TiB", " PiB", " EiB", NULL};

static const struct srg_unit known_units[] = {
    {.name = "ns", .symbols = time_symbols, .step = 1000, .size = 1},
    {.name = "us", .symbols = time_symbols, .step = 1000, .size = 1e3},
    {.name = "ms", .symbols = time_symbols, .step = 1000, .size = 1e6},
    {.name = "seconds", .symbols = time_symbols, .step = 1000, .size = 1e9},
    {.name = "bytes", .symbols = size_symbols, .step = 1024, .size = 1},
};

const struct srg_unit *srg_unit_find(const char *name)
{
    for (size_t i = 0; name && i < sizeof known_units / sizeof *known_units; i++)
        if (strcmp(name, known_units[i].name) == 0)
            return &known_units[i];
    return NULL;
}

/* 10^22 is the last power of ten that a double holds exactly, so tinier values stay unrounded. */
static double round_to_digits(double value, int digits)
{
    double least = 1, scale = 1;

    while (--digits > 0)
        least *= 10;
    while (fabs(value) * scale < least) {
        if (scale == 1e22)
            return value;
        scale *= 10;
    }
    return round(value * scale) / scale;
}

char *srg_format_readable(char *to, double value, const struct srg_unit *unit)
{
    if (!unit || !isfinite(value * unit->size))
        return srg_format_double(to, round_to_digits(value, 6));

    const char *const *symbol = unit->symbols;
    value *= unit->size;
    for (; symbol[1] && round(fabs(value)) >= unit->step; symbol++)
        value /= unit->step;
    return stpcpy(srg_format_double(to, round_to_digits(value, 3)), *symbol);
}

#ifndef SRG_OTLP_UNITS_H
#define SRG_OTLP_UNITS_H

#include <stddef.h>

/* Writes the UCUM code of a unit, which may be NULL, and a NUL. Returns the code's length. */
size_t srg_otlp_unit(char *to, const char *unit);

/* The room that this needs. */
size_t srg_otlp_unit_size(const char *unit);

#endif

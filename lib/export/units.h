/* Figures as people read them: rounded, and scaled where the unit is known. */
#ifndef SRG_EXPORT_UNITS_H
#define SRG_EXPORT_UNITS_H

struct srg_unit;

/* NULL unless `name`, which may be NULL, is a unit of time or size. */
const struct srg_unit *srg_unit_find(const char *name);

/*
 * "1.23 ms" or "3.4 MiB"; with `unit` NULL, six significant digits. Digits before the point are
 * never dropped. Writes as the functions of export/number.h do.
 */
char *srg_format_readable(char *to, double value, const struct srg_unit *unit);

#endif

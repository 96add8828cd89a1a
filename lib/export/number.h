/*
 * Numbers as decimal text, whatever the locale. Each function writes fewer than SRG_NUMBER_MAX
 * bytes at `to`, adds no terminator and returns the end.
 */
#ifndef SRG_EXPORT_NUMBER_H
#define SRG_EXPORT_NUMBER_H

#include <statreg/snapshot.h>

enum {
    SRG_NUMBER_MAX = 64
};

char *srg_format_uint(char *to, uint64_t value);
char *srg_format_int(char *to, int64_t value);
char *srg_format_int128(char *to, __int128_t value);
/* The least significant word comes first. */
char *srg_format_uint192(char *to, const uint64_t words[3]);

/* value / 10^decimals without rounding or trailing zeros, for up to 36 decimals. */
char *srg_format_scaled(char *to, __int128_t value, unsigned decimals);
/* Does that to the digits from `start` to `end`, which have no sign. */
char *srg_insert_point(char *start, char *end, unsigned decimals);

/* Exactly `width` digits, with leading zeros: the fraction of a fixed-point number. */
char *srg_format_padded(char *to, uint64_t value, unsigned width);

/* Text that reads back as the same double, such as 3, 0.1 or 1e+300; or NaN, +Inf or -Inf. */
char *srg_format_double(char *to, double value);

#endif

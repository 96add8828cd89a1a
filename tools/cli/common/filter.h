/* The keys that --key chooses, by the rules of a reader's patterns. */
#ifndef CLI_FILTER_H
#define CLI_FILTER_H

#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed, which passes every key. */
struct filter {
    const char **patterns;
    size_t count;
};

#define FILTER_HELP                                                                  \
    "  -k, --key=PATTERN      only keys that match, such as 'http/*'; a leading !\n" \
    "                         excludes. If repeated, the last match decides\n"

/* The pattern is not copied. */
void filter_add(struct filter *filter, const char *pattern);
void filter_clear(struct filter *filter);

bool filter_passes(const struct filter *filter, const char *key);

#endif

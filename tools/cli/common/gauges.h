/* Gauges do not add up by nature, so --gauges says how the values of one key combine. */
#ifndef CLI_GAUGES_H
#define CLI_GAUGES_H

#include <statreg/sum.h>

enum gauge_rule {
    GAUGES_SUM,
    GAUGES_MIN,
    GAUGES_MAX,
    GAUGES_LAST,
};

/* Zeroed, it sums every gauge. */
struct gauge_rules {
    enum gauge_rule usual;
    struct gauge_exception {
        enum gauge_rule rule;
        const char *pattern;
    } * exceptions;
    size_t count;
};

#define GAUGES_HELP(usual)                                                         \
    "  -g, --gauges=RULE[:PATTERN]\n"                                              \
    "                         combine gauges, or those that match, by sum, min,\n" \
    "                         max or last; the default is " usual "\n"

/* Reads a value of --gauges, which is cut in two and not copied. */
void gauges_argument(struct gauge_rules *rules, char *text);

/* For a sum that combines gauges by these rules, which are not copied. */
struct statreg_sum_options gauges_options(struct gauge_rules *rules);

#endif

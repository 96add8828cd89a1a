/* A handle whose kind is chosen at run time. */
#ifndef TEST_ANY_STAT_H
#define TEST_ANY_STAT_H

#include <statreg/statreg.h>

/* A kind, with options that make it take a path of its own. */
struct variety {
    const char *name;
    enum statreg_kind kind;
    struct statreg_options options;
};

enum {
    VARIETIES = 11,
    DETAILS = 3 /* of the detailed variety: "a", "b" and "c" */
};

extern const struct variety varieties[VARIETIES];

struct any_stat {
    enum statreg_kind kind;
    union {
        struct statreg_handle handle;
        statreg_counter counter;
        statreg_gauge gauge;
        statreg_real_gauge real_gauge;
        statreg_avg avg;
        statreg_stddev stddev;
        statreg_detailed detailed;
        statreg_histogram histogram;
    };
};

int any_open(struct any_stat *stat, statreg_registry *home, const char *name,
             const struct variety *variety);
/* Adds, sets or records. Only a detailed stat uses `index`. */
void any_record(const struct any_stat *stat, int64_t value, size_t index);

#endif

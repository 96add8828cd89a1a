/* The few figures of each recent period that trends and charts are drawn from. */
#ifndef CLI_TOP_PAST_H
#define CLI_TOP_PAST_H

#include <statreg/snapshot.h>

/* Instead of a detail's index. */
#define WHOLE_STAT SIZE_MAX

enum {
    LONGEST_PAST = 240 /* in periods */
};

enum curve {
    MAIN_CURVE,    /* a rate, or the value of a gauge or a ratio */
    TYPICAL_CURVE, /* of samples: the p50, or without buckets the mean */
    TAIL_CURVE,    /* the p99 */
    CURVES
};

/* Starts zeroed. Copies hold the same periods, which never change, so any thread may own one. */
struct past {
    struct past_period *periods[LONGEST_PAST]; /* oldest first */
    size_t count;
};

/* `interval` must cover some time. */
void past_add(struct past *past, const statreg_snapshot *interval);
struct past past_copy(const struct past *past);
void past_clear(struct past *past);

/* A stat or one of its details; or, without a stat, a ratio. */
struct subject {
    const struct statreg_stat *stat;
    size_t detail;
    const char *ratio;
};

/* The last `count` periods, oldest first. NaN where a value is not known. */
void past_values(const struct past *past, struct subject subject, enum curve curve, double *values,
                 size_t count);
/* From the start of the last `count` periods to their end. */
double past_seconds(const struct past *past, size_t count);

/* What it counted in a second, over `seconds`. NaN for a gauge, or if no time passed. */
double rate_over(const struct statreg_stat *stat, size_t detail, double seconds);
bool has_buckets(const struct statreg_stat *stat);

#endif

/* A log as a bounded number of periods, each with the exact sum of the intervals that start in it.
 */
#ifndef CLI_HTML_PERIODS_H
#define CLI_HTML_PERIODS_H

#include <statreg/snapshot.h>

struct period {
    double start, end; /* in seconds since 1970. Periods are in order, and may have gaps between */
    double seconds;    /* that its counts took */
    /* Those that moved. Each gauge has a range, and one that had none gets that of its values. */
    statreg_snapshot *stats;
    size_t intervals; /* that follow one another in it */
    size_t weight;    /* roughly the words of memory that its stats take */
};

struct periods;

struct periods *periods_new(void);
void periods_free(struct periods *periods);

/* Adds a snapshot of one interval, unless it has no time. */
void periods_add(struct periods *periods, const statreg_snapshot *interval);

/* Ends the adding. The more stats the log has in all, the fewer periods are left. */
void periods_finish(struct periods *periods, size_t stat_count);

size_t periods_count(const struct periods *periods);
const struct period *periods_at(const struct periods *periods, size_t index);

#endif

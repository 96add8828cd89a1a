/* Each stat's rate, or a gauge's value, over a bounded number of periods. */
#ifndef CLI_HISTORY_H
#define CLI_HISTORY_H

#include <statreg/snapshot.h>

/* Instead of a detail's index. */
#define WHOLE_STAT SIZE_MAX

/* How many periods a recent history keeps at least. */
#define RECENT_PERIODS 24

struct history;
struct series;

/* To make room, a `recent` history forgets its oldest periods. Any other makes them longer. */
struct history *history_new(bool recent);
void history_free(struct history *history);

/*
 * Adds what one writer has counted since `before`, its last snapshot, which may be empty. Returns
 * the seconds between its snapshots, or 0 if they do not show.
 */
double history_add_counts(struct history *history, const statreg_snapshot *snapshot,
                          const statreg_snapshot *before);

/* Gives the newest period the snapshot's gauges. */
void history_set_gauges(struct history *history, const statreg_snapshot *snapshot);

size_t history_periods(const struct history *history);
/* How many periods every writer has covered: with several, the newest are still filling. */
size_t history_settled_periods(const struct history *history);
/* Seconds since 1970 at the start of a period, or for history_periods() at the end of the last. */
double history_time(const struct history *history, size_t period);
/* How many snapshots were left out, as they ended before the first period. */
size_t history_left_out(const struct history *history);

/* NULL if there is nothing to tell, as of a counter that stood still. */
const struct series *history_find(const struct history *history, const struct statreg_stat *stat,
                                  size_t detail);
/* NaN where it is not known. A NULL series has the rate 0. */
double history_value(const struct history *history, const struct series *series, size_t period);

#endif

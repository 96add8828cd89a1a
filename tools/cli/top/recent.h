/* What one or more writers have counted lately. */
#ifndef CLI_TOP_RECENT_H
#define CLI_TOP_RECENT_H

#include "common/arguments.h"
#include "top/past.h"

enum window {
    LAST_SECOND,
    LAST_TEN_SECONDS,
    LAST_MINUTE,
    LAST_FIVE_MINUTES,
    WHOLE_RUN,
    WINDOWS
};

extern const char *const window_names[WINDOWS];

/* All that is known at one time. It never changes, so it can pass between threads. */
struct moment {
    statreg_snapshot *windows[WINDOWS];
    struct past past;
};

struct recent;

struct recent *recent_new(void);
void recent_free(struct recent *recent);

/*
 * Gathers what a writer has counted since `before`, its last snapshot, which may be empty. Unless
 * `is_one_run` says so, their times tell whether it has restarted. Returns the seconds between its
 * snapshots, or 0 if they do not show.
 */
double recent_gather(struct recent *recent, const statreg_snapshot *snapshot,
                     const statreg_snapshot *before, bool is_one_run);

/* Ends the period, if it is complete, with the gauges of `levels`. */
void recent_advance(struct recent *recent, const statreg_snapshot *levels);
/* For when no writer will complete the period. Returns whether anything was waiting for that. */
bool recent_flush(struct recent *recent, const statreg_snapshot *levels);

struct moment *moment_new(const struct recent *recent, const statreg_snapshot *total,
                          const struct filter *filter);
void moment_free(struct moment *moment);

/* The stat as it is in a time without updates. */
struct statreg_stat idle_stat(const struct statreg_stat *stat);

#endif

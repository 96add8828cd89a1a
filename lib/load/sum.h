/* The exact sum of several sources' stats, which can say where each key came from. */
#ifndef CLI_TOTAL_H
#define CLI_TOTAL_H

#include "common/gauges.h"

struct total;

/* The rules are not copied. */
struct total *total_new(const struct gauge_rules *gauges);
void total_free(struct total *total);

/*
 * Names the source of the stats that follow. The gauges of a source that has `ended` have no value
 * any more, and add only their range, so such sources come last. `info` may be NULL.
 */
void total_begin(struct total *total, const char *name, const struct statreg_snapshot_info *info,
                 bool ended);

/* A stat that does not match what its key already holds is left out. The first few are named. */
bool total_add(struct total *total, const struct statreg_stat *stat);

/* Moves the stats to `out`. Its time is the sources' latest, and its interval spans theirs. */
void total_finish(struct total *total, statreg_snapshot *out);

#endif

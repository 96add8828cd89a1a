/* One writer for each format. One that can fail does so for lack of memory, and writes nothing. */
#ifndef SRG_EXPORT_WRITERS_H
#define SRG_EXPORT_WRITERS_H

#include "export/output.h"

int srg_write_json(struct srg_output *out, const statreg_snapshot *snapshot);
int srg_write_csv(struct srg_output *out, const statreg_snapshot *snapshot);
int srg_write_timers_json(struct srg_output *out, const statreg_snapshot *snapshot);
int srg_write_folded(struct srg_output *out, const statreg_snapshot *snapshot);

/* DogStatsD if `tagged`. */
int srg_write_statsd(struct srg_output *out, const statreg_snapshot *snapshot, bool tagged);

int srg_write_prometheus(struct srg_output *out, const statreg_snapshot *snapshot,
                         bool open_metrics);

/* A table each for plain stats, regions, the timer tree and ratios. */
int srg_write_tables(struct srg_output *out, const statreg_snapshot *snapshot);
int srg_write_timers_flat(struct srg_output *out, const statreg_snapshot *snapshot);
/* Writes the stats whose indexes are order[0] to order[count - 1]. */
void srg_write_table(struct srg_output *out, const statreg_snapshot *snapshot, const size_t *order,
                     size_t count);

#endif

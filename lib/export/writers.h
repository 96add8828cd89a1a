/* One writer for each format. */
#ifndef SRG_EXPORT_WRITERS_H
#define SRG_EXPORT_WRITERS_H

#include "export/output.h"

void srg_write_json(struct srg_output *out, const statreg_snapshot *snapshot);
void srg_write_csv(struct srg_output *out, const statreg_snapshot *snapshot);

/* DogStatsD if `tagged`. */
void srg_write_statsd(struct srg_output *out, const statreg_snapshot *snapshot, bool tagged);

/* Fails only for lack of memory, and then writes nothing. */
int srg_write_prometheus(struct srg_output *out, const statreg_snapshot *snapshot,
                         bool open_metrics);

/* Writes the stats whose indexes are order[0] to order[count - 1]; with NULL, the first `count`. */
void srg_write_table(struct srg_output *out, const statreg_snapshot *snapshot, const size_t *order,
                     size_t count);

#endif

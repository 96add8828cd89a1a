/* Where each push gets its figures, and the times that they cover. */
#ifndef SRG_OTLP_SOURCE_H
#define SRG_OTLP_SOURCE_H

#include <statreg/otlp.h>
#include <statreg/reader.h>
#include <statreg/snapshot.h>

struct srg_otlp_source {
    bool is_delta;
    int (*fill)(void *context, statreg_snapshot *out);
    void *context;
    statreg_reader *reader; /* with a `fill`, of the exporter's own counters */

    statreg_snapshot *figures;
    int64_t *starts; /* when each of them began to count, since 1970 */
    int64_t time_ns; /* when they were taken; 0 before the first */

    statreg_snapshot *totals; /* what `fill` last gave, for deltas */
    statreg_snapshot *next, *spare;
};

/* `source` starts zeroed, and must be closed even after a failure. */
int srg_otlp_source_open(struct srg_otlp_source *source, statreg_registry *registry,
                         const struct statreg_otlp_options *options, bool is_delta);
void srg_otlp_source_close(struct srg_otlp_source *source);

/* Replaces the figures. A failure leaves them, and the next call has what this one would have. */
int srg_otlp_collect(struct srg_otlp_source *source);

static inline int64_t srg_otlp_start_of(const struct srg_otlp_source *source, size_t index)
{
    return source->starts[source->is_delta ? 0 : index];
}

#endif

#ifndef SRG_PIPELINE_SUMMARY_H
#define SRG_PIPELINE_SUMMARY_H

#include <statreg/pipeline.h>

/* Its strings are the snapshot's. */
struct statreg_pipeline_report {
    statreg_snapshot *snapshot;
    uint64_t misses, misuses;
    bool has_latencies;
    struct statreg_stat *stream_latencies; /* of every node */
    size_t node_count;
    struct statreg_node_report nodes[];
};

/* The value of one of a stat's labels, or NULL. */
const char *srg_label_of(const struct statreg_stat *stat, const char *name);

#endif

#ifndef SRG_TIMELINE_TIMELINE_H
#define SRG_TIMELINE_TIMELINE_H

#include <statreg/timeline.h>
#include <string.h>

#include "base/hash.h"
#include "timeline/index.h"
#include "timeline/queue.h"

struct srg_label {
    statreg_id id;
    statreg_id follows;     /* an attempt with a lower base would come before its record */
    statreg_id event_class; /* the one of this name, or 0 */
    const char *text;       /* `copy`, or the process's own if the timeline traces */
    char copy[];
};

/* An entity whose id was chosen or reserved, and so says nothing of its order. */
struct srg_declared_id {
    statreg_id id;
    statreg_id follows; /* as a label's */
};

/* The ids of those that calls add by themselves. They come before any call. */
struct srg_well_known {
    statreg_id name, type, child, execution_of, connection, inference, workload_execution;
    statreg_id start_of_life, end_of_life; /* event classes */
};

struct statreg_timeline {
    bool trace;
    bool closing; /* no commit will follow the one that is running */
    size_t max_labels, sink_count;
    struct srg_well_known known;
    struct srg_index labels, declared_ids;
    struct srg_queues queues;

    /* Under the timelines' lock. */
    uint64_t committer; /* 1 + the fork depth of a running commit, or 0 */
    size_t next_sink;   /* the first that has not been offered `outgoing` */

    struct srg_records outgoing; /* the committer's */
    struct statreg_timeline_sink sinks[];
};

static inline statreg_id srg_label_id(const char *text)
{
    return srg_hash(text, strlen(text)) | STATREG_TIMELINE_LABEL_BIT;
}

#endif

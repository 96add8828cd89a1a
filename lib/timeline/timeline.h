#ifndef SRG_TIMELINE_TIMELINE_H
#define SRG_TIMELINE_TIMELINE_H

#include <statreg/timeline.h>
#include <string.h>

#include "base/hash.h"

struct srg_records {
    struct statreg_record *items;
    size_t count, room;
};

struct statreg_timeline {
    bool trace;
    size_t max_pending, max_labels, sink_count;

    /* Under the timelines' lock. */
    void *labels; /* a tsearch tree of struct srg_label */
    size_t label_count;
    struct srg_records pending;
    bool closing;       /* no commit will follow the one that is running */
    uint64_t committer; /* 1 + the fork depth of a running commit, or 0 */
    size_t next_sink;   /* the first that has not been offered `outgoing` */

    struct srg_records outgoing; /* the committer's */
    struct statreg_timeline_sink sinks[];
};

static inline statreg_id srg_label_id(const char *text)
{
    return srg_hash(text, strlen(text)) | STATREG_TIMELINE_LABEL_BIT;
}

/* Orders a tsearch tree of structs that start with their id. */
static inline int srg_compare_ids(const void *left, const void *right)
{
    statreg_id a = *(const statreg_id *)left, b = *(const statreg_id *)right;
    return (a > b) - (a < b);
}

#endif

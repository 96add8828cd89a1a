#ifndef SRG_TRACE_CAPTURE_H
#define SRG_TRACE_CAPTURE_H

#include <statreg/trace.h>

#include "trace/open_spans.h"

/* A capture's place in one ring. */
struct srg_cursor {
    uint64_t next, end;
};

/* Another process whose events a capture holds. */
struct srg_foreign_process {
    uint32_t pid;
    char texts[]; /* its command, and then the events' names */
};

struct statreg_capture {
    struct srg_foreign_process *foreign; /* NULL for this process */
    /* Events with their arguments: the rings' first, and then those of the unfinished spans. */
    struct statreg_event *entries;
    size_t ring_entries, entry_count, room;
    /* Where the `count` events are among those, and then the `unfinished` spans. */
    size_t *events;
    size_t count, unfinished, event_room;
    uint64_t lost;
    struct srg_cursor *cursors; /* by the ring's number */
    size_t cursor_room;
};

static inline const struct statreg_event *srg_capture_event(const statreg_capture *capture,
                                                            size_t index)
{
    return &capture->entries[capture->events[index]];
}

/* As statreg_capture_take, but adds to the events and the lost count that it has. */
int srg_capture_extend(statreg_capture *capture);

/* Makes room for that many entries. */
bool srg_capture_reserve(statreg_capture *capture, size_t entries);
/* Once the rings' entries are in, and there is room: adds the open spans, and lists the events. */
void srg_capture_finish(statreg_capture *capture, const struct srg_open_spans *open);
/* Frees all but the cursors. */
void srg_capture_discard(statreg_capture *capture);

/* As statreg_capture_write. `put_events` adds events to the array, each after a comma. */
typedef void srg_event_writer(struct srg_output *out, uint32_t pid, void *context);
int srg_capture_write_with(const statreg_capture *capture, FILE *stream,
                           srg_event_writer *put_events, void *context);

#endif

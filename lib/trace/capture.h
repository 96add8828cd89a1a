#ifndef SRG_TRACE_CAPTURE_H
#define SRG_TRACE_CAPTURE_H

#include <statreg/trace.h>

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
    struct statreg_event *events;
    size_t count, room;
    uint64_t lost;
    struct srg_cursor *cursors; /* by the ring's number */
    size_t cursor_room;
};

/* As statreg_capture_take, but adds to the events and the lost count that it has. */
int srg_capture_extend(statreg_capture *capture);

#endif

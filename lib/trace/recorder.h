/* What scopes, pipelines, devices and timelines need in order to record events. */
#ifndef SRG_TRACE_RECORDER_H
#define SRG_TRACE_RECORDER_H

#include <statreg/clock.h>
#include <statreg/trace.h>

static inline bool srg_tracing(enum statreg_event_type type)
{
    return statreg_switches_() & (uint64_t)STATREG_TRACING_SPANS_ << type;
}

/* The part of statreg_trace_start that can fail. */
int srg_size_rings(size_t ring_events);

/* The process's lasting copy of a name. Lock-free once it has one. */
int srg_intern(const char *name, const char **lasting);
/* The same; a failure counts as a dropped event and gives NULL. */
const char *srg_event_name(const char *name);

/* Never repeated in this process; 0 without memory. */
uint64_t srg_new_event_id(void);

/*
 * Records an event whatever the switches say, unless its name is NULL. Its strings must last.
 * `thread` is filled in, and so is `track` if it is NULL.
 */
void srg_record_event(struct statreg_event event);

/* The same with arguments, whose names and texts need not last. */
void srg_record_with(struct statreg_event event, const struct statreg_argument *arguments,
                     size_t count);

/* The same for an event whose arguments follow it. */
void srg_record_entries(struct statreg_event *entries, size_t count);

/* Fills in the thread as srg_record_event does, and gives its ring; NULL without memory. */
struct srg_ring *srg_sign_event(struct statreg_event *event);

/* Whether spans are being recorded, or the recorder has been on and is now off. */
bool srg_captures_open_spans(void);

/* A span on this thread, whose name need not last. */
void srg_trace_span(const char *name, uint64_t start, uint64_t ns);

/*
 * Writes the members of the "args" of an execution, without the braces, while a capture is written
 * on any thread. The timeline sets it, with a releasing store, before it records one.
 */
struct srg_output;
extern void (*srg_describe_entity)(struct srg_output *out, uint64_t id);

#endif

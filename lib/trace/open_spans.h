/*
 * Gathers the spans that have not ended: first from all the holds, and then from the timers. A
 * scope that is in both has a frame, whose id tells that they are one.
 */
#ifndef SRG_TRACE_OPEN_SPANS_H
#define SRG_TRACE_OPEN_SPANS_H

#include "lane/timer.h"
#include "trace/hold.h"

struct srg_open_spans {
    struct statreg_event *entries; /* each span, and then its arguments */
    size_t count, room;
    bool out_of_memory;
};

/* The scope that has a timer, of this process or another. False if none has, or it has changed. */
bool srg_scope_on_timer(const struct srg_lane *lane, const struct srg_timer *timer,
                        struct statreg_event *scope);

void srg_open_spans_add_hold(struct srg_open_spans *spans, const struct srg_hold *hold);
void srg_open_spans_add_scope(struct srg_open_spans *spans, struct statreg_event scope);
/* Gives each its length at that time, and leaves out repeats and those that began later. */
void srg_open_spans_measure(struct srg_open_spans *spans, uint64_t now);
void srg_open_spans_free(struct srg_open_spans *spans);

/* All that for this process. */
void srg_open_spans_find(struct srg_open_spans *spans);

#endif

/* Gathers the spans that have not ended: first from all the holds, and then from the scopes. */
#ifndef SRG_TRACE_OPEN_SPANS_H
#define SRG_TRACE_OPEN_SPANS_H

#include "trace/hold.h"

struct srg_open_spans {
    struct statreg_event *entries; /* each span, and then its arguments */
    size_t count, room;
    struct srg_entries *held; /* the arguments that wait for their scopes */
    size_t held_count, held_room;
    bool is_sorted, out_of_memory;
};

void srg_open_spans_add_hold(struct srg_open_spans *spans, const struct srg_hold *hold);
void srg_open_spans_add_scope(struct srg_open_spans *spans, struct statreg_event scope);
/* Gives each its length at that time, and leaves out those that began later. */
void srg_open_spans_measure(struct srg_open_spans *spans, uint64_t now);
void srg_open_spans_free(struct srg_open_spans *spans);

/* All that for this process. */
void srg_open_spans_find(struct srg_open_spans *spans);

#endif

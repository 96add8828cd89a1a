/* The timer files of Unity ML-Agents, from Python or C#, and STATREG_TIMERS_JSON. */
#ifndef SRG_LOAD_TIMERS_H
#define SRG_LOAD_TIMERS_H

#include "store.h"
#include "value.h"

struct srg_timers {
    struct srg_store store;
    int64_t start_ns, end_ns;
    char key[STATREG_MAX_KEY + 1]; /* of the innermost open node */
    char metadata_name[STATREG_MAX_KEY + 1];
};

/* Frees its memory, and readies it for a file. */
void srg_timers_clear(struct srg_timers *timers);

/* These add to the store, or set its fault. A node is entered before it has any members. */
void srg_enter_timer(struct srg_timers *timers, const struct srg_value *node,
                     struct srg_position start);
void srg_leave_timer(struct srg_timers *timers, const struct srg_value *node);
void srg_read_gauge(struct srg_timers *timers, const struct srg_value *value);
void srg_read_metadata(struct srg_timers *timers, const struct srg_value *value);
void srg_read_root_timer(struct srg_timers *timers, const struct srg_value *root,
                         struct srg_position start);

#endif

/* The timer files of Unity ML-Agents, from Python or C#, and STATREG_TIMERS_JSON. */
#ifndef SRG_LOAD_TIMERS_H
#define SRG_LOAD_TIMERS_H

#include "cursor.h"
#include "store.h"

/* Reads the root object, which is next. */
int srg_read_timers(struct srg_cursor *cursor, struct srg_store *store);

#endif

/*
 * One lock for the commits of all timelines, their graphs, and what is new: a label, an event class
 * or a declaration for the trace. Never held across another lock, a sink or I/O.
 */
#ifndef SRG_TIMELINE_LOCK_H
#define SRG_TIMELINE_LOCK_H

void srg_lock_timelines(void);
void srg_unlock_timelines(void);

#endif

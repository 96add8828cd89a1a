/* One lock for all timelines and their sinks. Never held across another lock, a sink or I/O. */
#ifndef SRG_TIMELINE_LOCK_H
#define SRG_TIMELINE_LOCK_H

void srg_lock_timelines(void);
void srg_unlock_timelines(void);

#endif

/* What diff takes from a run's timer tree. */
#ifndef CLI_TIMERS_H
#define CLI_TIMERS_H

#include <statreg/tree.h>

/* Each timer's self time, as a real gauge under the key that it has in the view. */
statreg_snapshot *self_times_new(const statreg_snapshot *run, enum statreg_view view);

/* Replaces the timers of the paths with one for each name. False after a complaint. */
bool group_timers_by_name(statreg_snapshot *run);

#endif

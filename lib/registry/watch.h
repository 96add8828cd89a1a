#ifndef SRG_WATCH_H
#define SRG_WATCH_H

#include <statreg/watch.h>

/* Runs a registry's callbacks and sets their gauges. Outside the locks. */
void srg_watches_run(statreg_registry *registry);
void srg_watches_free(statreg_registry *registry);

void srg_watches_after_fork(void);

#endif

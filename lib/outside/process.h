/* The standard series of a live file's process, which the reader asks the system for. */
#ifndef SRG_OUTSIDE_PROCESS_H
#define SRG_OUTSIDE_PROCESS_H

#include <statreg/combine.h>

#include "os/usage.h"
#include "outside/source.h"
#include "snapshot/key.h"

struct srg_process_reading {
    unsigned known; /* a bit for each enum srg_usage */
    int64_t words[SRG_USAGES];
};

/* Nothing is known of a process that has ended, or that the caller cannot see. */
struct srg_process_reading srg_read_process(statreg_live *live);
/* Gives the builder the known series that the file has no stat for. */
int srg_add_process_keys(const struct srg_process_reading *reading, statreg_builder *builder);
/* Puts the reading into those, and into what statreg_watch_process has recorded. */
void srg_set_process_figures(const struct srg_process_reading *reading, statreg_snapshot *figures);
/* Whether that gives the key a new figure. */
bool srg_process_replaces(const struct srg_process_reading *reading, const struct srg_key *key);

#endif

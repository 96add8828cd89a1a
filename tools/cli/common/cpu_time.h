/*
 * A live file's processor time comes from the system, and goes when its process ends. This keeps
 * what ended workers were last seen to have used, so that a directory's total does not fall.
 */
#ifndef CLI_CPU_TIME_H
#define CLI_CPU_TIME_H

#include <statreg/combine.h>

/* Zeroed is new. The times are in the stat's steps. */
struct cpu_time {
    void *known, *seen; /* trees of workers, from the last reading and from this one */
    int64_t total, increase;
};

/* For each worker of a reading. */
void cpu_time_visit(struct cpu_time *cpu, const char *name, const statreg_snapshot *snapshot);
/* Ends the reading. One that is not `whole` counts for nothing. */
void cpu_time_end_reading(struct cpu_time *cpu, bool whole);
/* Gives `more` what that reading's total lacks. */
void cpu_time_make_up(struct cpu_time *cpu, const statreg_snapshot *total, statreg_builder *more);

#endif

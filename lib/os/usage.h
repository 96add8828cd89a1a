/* What a process uses of the system, and what it may use. */
#ifndef SRG_USAGE_H
#define SRG_USAGE_H

#include <stdbool.h>
#include <stdint.h>

enum srg_usage {
    SRG_CPU_NS,
    SRG_RESIDENT_BYTES,
    SRG_VIRTUAL_BYTES,
    SRG_MOST_VIRTUAL_BYTES,
    SRG_OPEN_DESCRIPTORS,
    SRG_MOST_DESCRIPTORS,
    SRG_START_NS, /* since 1970 */
    SRG_THREADS,
    SRG_USAGES
};

/* Pid 0 is the caller, and no limit is UINT64_MAX. False if the system will not say. */
bool srg_usage_of(int pid, enum srg_usage usage, uint64_t *amount);

#endif

/* What only /proc can tell of a process. Without /proc, each call gives false. */
#ifndef SRG_PROC_H
#define SRG_PROC_H

#include "os/usage.h"

/* As srg_usage_of, for memory, threads, open descriptors and the start. */
bool srg_proc_usage(int pid, enum srg_usage usage, uint64_t *amount);

/* Whether the process has the file with that inode mapped for writing, starting at `address`. */
bool srg_proc_writes_mapping(int pid, uint64_t address, uint64_t inode);

#endif

/* What only /proc can tell of a process. Without it, and in the portable mode, the first two give
 * false. */
#ifndef SRG_PROC_H
#define SRG_PROC_H

#include "os/usage.h"

/* As srg_usage_of, for memory, threads, open descriptors and the start. */
bool srg_proc_usage(int pid, enum srg_usage usage, uint64_t *amount);

/* Whether the process has the file with that inode mapped for writing, starting at `address`. */
bool srg_proc_writes_mapping(int pid, uint64_t address, uint64_t inode);

/*
 * Finds a file with that suffix that the process has mapped for writing. `*name` is what the
 * process calls it, or NULL if there is none, and `*path` a surer way to it, or NULL. The caller
 * frees both. Gives -errno, with no explanation. The portable mode looks only in the directory
 * `hint`, which may be NULL.
 */
int srg_proc_find_mapping(int pid, const char *hint, const char *suffix, char **name, char **path);

#endif

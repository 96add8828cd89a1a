/* The total of a directory that workers write into. */
#ifndef CLI_WORKERS_H
#define CLI_WORKERS_H

#include "common/total.h"

struct file_counts {
    size_t living;     /* workers that hold their lock */
    size_t added;      /* files, the archive among them */
    size_t damaged;    /* files of ended workers that were left out */
    size_t mismatched; /* stats that were left out, as a newer worker has the key otherwise */
};

/*
 * Adds every worker, living or ended, and complains of what it leaves out. It fails where a later
 * call might give more, since a total must never fall. With `fold` it also moves the files of
 * ended workers into the archive, if it can.
 */
bool add_directory(struct total *total, const char *path, bool fold, struct file_counts *counts);

/* The same without folding, and with each gauge summed. `out` stays if no file was added. */
bool read_workers(const char *path, statreg_snapshot *out, struct file_counts *counts);

#endif

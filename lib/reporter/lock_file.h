/* An exclusive flock that no forked child holds, and that outlasts a closing of all descriptors. */
#ifndef SRG_REPORTER_LOCK_FILE_H
#define SRG_REPORTER_LOCK_FILE_H

#include "os/descriptor.h"

struct srg_lock_file {
    char *path;
    int flags; /* more flags for open(2) */
    statreg_descriptor file;
    void *mapping; /* holds the open file, and so its lock */
    struct stat status;
};

/*
 * Takes the lock, or takes it again if its file was removed. Gives -EBUSY if another holds it for
 * `patience_ms`, and else 0 or -errno, with no explanation.
 */
int srg_lock_file_keep(struct srg_lock_file *lock, unsigned patience_ms);
/* Not in a forked child, which has nothing to release. */
void srg_lock_file_release(struct srg_lock_file *lock);

#endif

/*
 * A file for a mapping to grow into. It goes on growing if the host closes its descriptor, changes
 * directory or drops privileges, and for some megabytes more if the host does all three.
 */
#ifndef SRG_GROWING_FILE_H
#define SRG_GROWING_FILE_H

#include <limits.h>

#include "os/descriptor.h"

struct srg_growing_file {
    bool exists;
    statreg_descriptor descriptor;
    struct stat identity;
    uint64_t random; /* in its name */
    size_t size;     /* the file is at least this long */
    char path[PATH_MAX];
};

/*
 * Makes DIRECTORY/<pid>-<random><suffix> with mode 0600, never through a link or over another file,
 * and locks it for as long as it is open or mapped. Gives -errno, with no explanation.
 */
int srg_growing_file_create(struct srg_growing_file *file, const char *directory,
                            const char *suffix, size_t size);
/* Shared and writable, or MAP_FAILED. */
void *srg_growing_file_map(const struct srg_growing_file *file, size_t span);
/* Moves such a mapping over the one at `to`. False, with errno set, if it cannot. */
bool srg_growing_file_move(const struct srg_growing_file *file, void *mapped, size_t span,
                           void *to);
/* Makes sure that a store to those bytes, which may be `mapped`, cannot fail. Lock-free. */
int srg_growing_file_reserve(struct srg_growing_file *file, void *mapped, size_t offset,
                             size_t size);
/*
 * Gives up the file, but leaves it one byte long, which takes no space, and locked until the
 * process ends. Failing that, it removes it.
 */
void srg_growing_file_leave_stub(struct srg_growing_file *file);
void srg_growing_file_remove(struct srg_growing_file *file);
/* For a forked child, whose descriptor is closed already. */
void srg_growing_file_forget(struct srg_growing_file *file);

/* Whether a process still has the lock on the file that `fd` is open on. */
bool srg_growing_file_is_held(int fd);

#endif

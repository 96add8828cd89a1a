/* The descriptors that the library keeps open. <statreg/descriptor.h> has the contract. */
#ifndef SRG_OS_DESCRIPTOR_H
#define SRG_OS_DESCRIPTOR_H

#include <statreg/descriptor.h>
#include <sys/stat.h>

/* Zeroed is closed. */
struct statreg_descriptor {
    statreg_descriptor *next, **link; /* under the list's lock */
    int fd, mark;
    dev_t device;
    ino_t inode;
    bool open;
};

/*
 * Keeps what open(2) or socket(2) just gave, above the standard streams. Gives its number, or
 * -errno with no explanation, and then the file that was held stays.
 */
int srg_descriptor_keep(statreg_descriptor *file, int fd);
/* As statreg_descriptor_get, and fills `status` too. */
int srg_descriptor_stat(const statreg_descriptor *file, struct stat *status);
/* Gives 0, or the -errno of close(2). */
int srg_descriptor_close(statreg_descriptor *file);

/* If this is the same before a file is opened and after it is kept, no child has a copy of it. */
uint64_t srg_forks_so_far(void);

static inline bool srg_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif

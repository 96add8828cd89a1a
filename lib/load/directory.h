/* The files of a directory that workers write into, and which of the workers are alive. */
#ifndef CLI_DIRECTORY_H
#define CLI_DIRECTORY_H

#include <time.h>

#include <statreg/load.h>

#define ARCHIVE_NAME "statreg-archive.json"
#define SNAPSHOT_SUFFIX ".json"
#define FOLDING_SUFFIX ".folding" /* see archive.c */

/* In the order in which they are added up. */
enum file_state {
    LIVING,
    JUST_ENDED, /* its snapshot was not listed, so it may be a worker that is just starting */
    ENDED,
    FOLDING,
    ABANDONED, /* the temporary file of a worker that has ended */
};

struct worker_file {
    char name[64];
    enum file_state state;
    int64_t time_ns; /* when a living worker started, or else when the file was written */
    bool counted;    /* for the reader to set */
};

struct directory {
    const char *path;
    int fd;
    bool exclusive;            /* files can be moved and removed, and no one else is reading */
    struct worker_file *files; /* by state, and then newest first */
    size_t count;
};

/*
 * Locks and lists a directory. With `tidy` it tries for an exclusive lock, and with that removes
 * the lock files that no worker holds. The directory must be closed even if this fails.
 */
bool directory_open(struct directory *directory, const char *path, bool tidy);
void directory_close(struct directory *directory);

/* Gives 0 or -errno, and complains of any error but -ENOENT. */
int directory_load(const struct directory *directory, const char *name, statreg_snapshot *out);

/* Complains that the program cannot `verb` a file in the directory, because of errno. */
bool directory_failure(const struct directory *directory, const char *verb, const char *name);

int64_t ns_of(struct timespec time);

#endif

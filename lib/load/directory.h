/* The files of a directory that workers write into, and which of the workers are alive. */
#ifndef SRG_LOAD_DIRECTORY_H
#define SRG_LOAD_DIRECTORY_H

#include "sum.h"

#define SRG_ARCHIVE_NAME "statreg-archive.json"
#define SRG_FOLDING_SUFFIX ".folding" /* see archive.c */

/* In the order in which they are added up. */
enum srg_file_state {
    SRG_LIVING,
    SRG_UNSETTLED, /* it counts as ended, but may not be folded yet */
    SRG_ENDED,
    SRG_FOLDING,
    SRG_SPENT,      /* it adds nothing, and no one will write it again */
    SRG_SUPERSEDED, /* the report of a living worker whose live file counts instead */
};

struct srg_worker_file {
    char name[64];
    enum srg_file_state state;
    int64_t time_ns; /* when the worker started; for an ended one's report, when that was written */
    bool is_live;
    bool counted; /* for the reader to set */
};

struct srg_directory {
    const char *path;
    const statreg_sum *sum; /* takes the warnings */
    int fd;
    bool exclusive;                /* files can be moved and removed, and no one else is reading */
    struct srg_worker_file *files; /* by state, and then newest first */
    size_t count;
};

/*
 * Locks and lists a directory whose path and sum are set. With the exclusive lock that folding
 * needs, it removes the lock files that no worker holds. It must be closed even if this fails.
 */
int srg_directory_open(struct srg_directory *directory, enum statreg_folding folding);
void srg_directory_close(struct srg_directory *directory);

/* Whether an error is in what a file holds, so that trying again would not help. */
bool srg_is_damage(int error);

/* The path of one of its files, for the caller to free. NULL without memory. */
char *srg_directory_path(const struct srg_directory *directory, const char *name);

/* Fails, as one cannot `verb` a file in the directory because of errno. */
int srg_directory_fail(const struct srg_directory *directory, const char *verb, const char *name);
/* The same as a warning. Returns false. */
bool srg_directory_warn(const struct srg_directory *directory, const char *verb, const char *name);

#endif

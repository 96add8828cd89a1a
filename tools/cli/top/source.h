/* The kinds of input, as the feed's thread reads them. */
#ifndef CLI_TOP_SOURCE_H
#define CLI_TOP_SOURCE_H

#include <stdio.h>
#include <sys/stat.h>

#include <statreg/load.h>

#include "top/feed.h"

enum {
    PERIODS_REMEMBERED = 4
};

/* What has been read so far. */
struct findings {
    struct status status;
    struct recent *recent;
    statreg_snapshot *total;
    bool total_is_new;
    double periods[PERIODS_REMEMBERED];
    size_t period_count;
};

/* As recent_gather. */
void findings_add_counts(struct findings *findings, const statreg_snapshot *snapshot,
                         const statreg_snapshot *before, bool is_one_run);
void findings_forget_history(struct findings *findings);
void findings_set_condition(struct findings *findings, enum condition condition,
                            const char *message);

/* Paces a source that has to be asked. `asked` starts as 0, and keeps the last time. */
bool is_time_to_ask(double *asked);

/* A replaced file, a log or a pipe. */
struct followed_file;
struct followed_file *followed_file_new(const char *operand);
/* False if the operand has to be opened anew, as it is gone, replaced or rewritten. */
bool file_goes_on(struct followed_file *file, const struct findings *findings);
void start_file(struct followed_file *file, FILE *stream);
/* Returns a descriptor on which more can be awaited, or -1. */
int follow_file(struct followed_file *file, struct findings *findings);

/* Starts zeroed, but for the path. */
struct followed_workers {
    const char *path;
    void *known; /* a tree of the workers, for tsearch(3) */
    bool has_looked;
    int64_t changed_ns; /* of the directory */
    double asked;
};

void follow_workers(struct followed_workers *workers, struct findings *findings);

/* Starts zeroed, but for the operand. */
struct followed_process {
    const char *operand;
    statreg_log *log; /* NULL while it is not open */
    double asked;
};

void follow_process(struct followed_process *process, struct findings *findings);

#endif

/*
 * The exact sum of several processes' snapshots, or of a directory of workers, from
 * libstatreg-load. Unlike statreg_snapshot_merge, it leaves out a stat that does not fit and says
 * why. Each call allocates, and only one thread at a time may use a sum.
 */
#ifndef STATREG_SUM_H
#define STATREG_SUM_H

#include <statreg/snapshot.h>

STATREG_BEGIN_

typedef struct statreg_sum statreg_sum;

/*
 * The functions that a sum calls as it works.
 *
 * Any of them may be NULL. What they are given is valid during the call.
 */
struct statreg_sum_options {
    /* Sets the `value` or `real` that a gauge has once `stat` joins it. The default adds them. */
    void (*combine_gauge)(void *context, const struct statreg_stat *so_far,
                          struct statreg_stat *stat) STATREG_OPTIONAL_;
    /* One line, with control characters escaped, on what was left out or could not be folded. */
    void (*warn)(void *context, const char *message) STATREG_OPTIONAL_;
    /* Sees each worker of a directory. `name` is that of its file. */
    void (*visit_worker)(void *context, const char *name, bool alive,
                         const statreg_snapshot *snapshot) STATREG_OPTIONAL_;
    void *context STATREG_OPTIONAL_;
    uint64_t reserved[4] STATREG_OPTIONAL_;
};

/*
 * Makes an empty sum of several processes' stats, or frees one.
 *
 * `options` may be NULL. This adds up a directory of workers, and tidies it:
 *
 *     statreg_sum *sum = statreg_sum_new(NULL);
 *     if (sum && statreg_sum_add_directory(sum, "run", STATREG_FOLD_IF_IDLE, NULL) == 0)
 *         statreg_sum_finish(sum, total);
 *     statreg_sum_free(sum);
 */
STATREG_API statreg_sum *statreg_sum_new(const struct statreg_sum_options *options);
STATREG_API void statreg_sum_free(statreg_sum *sum);

/*
 * Adds one process's snapshot to a sum.
 *
 * It returns how many stats it left out, as their keys have another kind, unit, buckets, `decimals`
 * or `range` in the sum. Warnings call the snapshot `name`. After a failure, the sum may hold a
 * part of it.
 */
STATREG_API int statreg_sum_add(statreg_sum *sum, const char *name,
                                const statreg_snapshot *snapshot);

/*
 * Says when to fold a directory of workers.
 *
 * Folding moves the figures of ended workers into the directory's archive, and removes their files.
 */
enum statreg_folding {
    STATREG_FOLD_NEVER,
    STATREG_FOLD_IF_IDLE, /* unless another process is reading the directory */
    STATREG_FOLD_ALWAYS,  /* after waiting for any that is */
};

/* What statreg_sum_add_directory found in a directory. */
struct statreg_worker_counts {
    size_t living;     /* workers */
    size_t added;      /* files, the archive among them */
    size_t unfolded;   /* those of ended workers that are still there */
    size_t damaged;    /* files of ended workers that were left out */
    size_t mismatched; /* stats that were left out, as a newer worker has the key otherwise */
    uint64_t reserved[4];
};

/*
 * Adds the total of a directory of workers to a sum.
 *
 * That is the reports and live files of the workers, living or ended, and the archive. statreg(1)
 * has the rules, under DIRECTORIES. The call waits for a fold that is under way. It fails where a
 * later call might give more, since a total must never fall. A failure to fold is only a warning.
 * `counts` may be NULL.
 *
 * An ended worker's gauges add only their range. But with STATREG_FOLD_NEVER and no worker alive, a
 * gauge has the value in the newest live file that has it. One total can fall: a live file has only
 * the process_cpu_seconds_total that its process published, once that has ended.
 */
STATREG_API int statreg_sum_add_directory(statreg_sum *sum, const char *path,
                                          enum statreg_folding folding,
                                          struct statreg_worker_counts *counts);

/*
 * Moves a sum's stats into `out`, in place of those that it had.
 *
 * The snapshot's time is the latest of those added, and its interval spans theirs. The sum is then
 * empty.
 */
STATREG_API int statreg_sum_finish(statreg_sum *sum, statreg_snapshot *out);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/sum.h>
#endif

#endif

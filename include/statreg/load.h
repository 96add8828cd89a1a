/*
 * Reads stored snapshots back, from libstatreg-load (pkg-config name: statreg-load).
 *
 * A file holds JSON snapshots or ML-Agents timer trees: one, or several in a row, which is a log.
 * Where no stream is given, a path may also name any other source that is listed below.
 * Each call may block on its file, allocates and prints nothing. A failure leaves `out` as it was,
 * and statreg_last_error() gives FILE:LINE:COLUMN: CAUSE, with control characters escaped.
 *
 *   -EBADMSG   the text is cut short, foreign or inconsistent
 *   -ENOTSUP   its version, or a stat's kind, is newer than this library
 *   -EFBIG     it is past one of the limits below
 *   -EISDIR    it is a directory with no worker's file
 *   -EREMOTEIO, -ETIMEDOUT  a URL could not be fetched; -EPROTONOSUPPORT without libcurl
 *   -ENOMEM, or the file's own error, such as -ENOENT
 */
#ifndef STATREG_LOAD_H
#define STATREG_LOAD_H

#include <statreg/live.h>
#include <statreg/snapshot.h>
#include <stdio.h>

STATREG_BEGIN_

/* A log may be of any length. Each snapshot in it has at most STATREG_DEFAULT_KEY_LIMIT stats. */
#define STATREG_LOAD_MAX_BYTES ((size_t)1 << 30)      /* of one snapshot's text */
#define STATREG_LOAD_MAX_STAT_BYTES ((size_t)1 << 24) /* of one stat or string */
#define STATREG_LOAD_MAX_DEPTH 512                    /* of nested arrays and objects */
#define STATREG_LOAD_MAX_SECONDS 30                   /* to fetch a URL */

/* Later versions may add types. */
enum statreg_source_type {
    STATREG_SOURCE_TEXT, /* a file of JSON; also a name that stands for nothing */
    STATREG_SOURCE_LIVE_FILE,
    STATREG_SOURCE_PROCESS,   /* a pid in decimal, for that process's live file */
    STATREG_SOURCE_DIRECTORY, /* of workers, as statreg_sum_add_directory reads it */
    STATREG_SOURCE_URL,       /* http:// or https:// */
};

/* What a name stands for now. A file wins over a pid or a URL that is spelt the same. */
STATREG_API enum statreg_source_type statreg_source_type_of(const char *name);

/* Opens a live file by its path or its process's pid, with messages as above. */
STATREG_API statreg_live *statreg_source_open_live(const char *name);

/*
 * Replaces `out` with the total of a whole file, as statreg_log_total does. It reads `stream`,
 * which stays open and which `path` only names in messages; or, if that is NULL, the file at
 * `path`.
 *
 * *warning becomes what statreg_log_warning would give. The text is valid until this thread next
 * calls this function. `warning` may be NULL.
 */
STATREG_API int statreg_load(const char *path, FILE *stream, statreg_snapshot *out,
                             const char **warning);

/* Holds one snapshot's stats at a time. Only one thread at a time may use a log. */
typedef struct statreg_log statreg_log;

/* `path` and `stream` are as for statreg_load. It reads nothing yet. */
STATREG_API statreg_log *statreg_log_open(const char *path, FILE *stream);
/* Closes the file if the log opened it. NULL is left alone. */
STATREG_API void statreg_log_close(statreg_log *log);

/*
 * Replaces `out` with the next snapshot, and reads nothing beyond it. Gives -ENODATA at the end of
 * the file, -EAGAIN if a non-blocking stream runs dry, and -EINTR for a signal. After those, a
 * later call goes on from the same byte, so it picks up what has been appended. After a refusal, it
 * goes on with the snapshot that follows. It passes over those that a crash has cut short.
 *
 * A source that is not text gives its totals as they are, then -ENODATA, and so on in turns.
 */
STATREG_API int statreg_log_next(statreg_log *log, statreg_snapshot *out);

/*
 * Whether the last snapshot was of a dead process's live file, so that no other will follow. Never
 * blocks or allocates.
 */
STATREG_API bool statreg_log_has_ended(const statreg_log *log);

/* Return 0 to go on. The snapshot is valid during the call. */
typedef int statreg_log_visitor(void *context, const statreg_snapshot *snapshot);

/*
 * Reads to the end, and replaces `out` with the exact total: every snapshot that has `reset`, plus
 * the last of each run if it has not. So intervals add up, and a run's cumulative snapshots give
 * its last. A key that changes its kind, unit, buckets or `range` counts from there on. The info is
 * the last one's, with the sum of those intervals. Gives -ENODATA if there is no snapshot.
 *
 * `visit`, unless NULL, sees each snapshot on the way. A result other than 0 ends the call.
 * After that or a failure, the snapshots that were read are in no total.
 */
STATREG_API int statreg_log_total(statreg_log *log, statreg_snapshot *out,
                                  statreg_log_visitor *visit, void *context);

/*
 * NULL, or one line that says where something was left out or had to be assumed, in all that has
 * been read. That the file ends inside a snapshot is said only while it does. Valid until the log
 * is next read or closed. Never blocks or allocates.
 */
STATREG_API const char *statreg_log_warning(const statreg_log *log);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/load.h>
#endif

#endif

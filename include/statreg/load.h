/*
 * Reads stored snapshots back, from libstatreg-load (pkg-config name: statreg-load).
 *
 * A file holds JSON snapshots or ML-Agents timer trees: one, or several in a row, which is a log.
 * Where no stream is given, a path may also name a process, a directory or a URL. Each call may
 * block on its file, allocates and prints nothing. statreg_load lists the errors.
 */
#ifndef STATREG_LOAD_H
#define STATREG_LOAD_H

#include <statreg/live.h>
#include <statreg/snapshot.h>
#include <stdio.h>

STATREG_BEGIN_

/*
 * The limits on what the loader reads.
 *
 * A log may be of any length. Each snapshot in it, and its total, has at most
 * STATREG_DEFAULT_KEY_LIMIT stats. The limit on depth allows for timers 255 deep.
 *
 * Reading stops at a limit, and takes time linear in the text. Memory holds the text of one stat,
 * the stats of two snapshots, and the total so far. As in any snapshot, a histogram takes room for
 * every bucket from its least sample to its greatest.
 */
#define STATREG_LOAD_MAX_BYTES ((size_t)1 << 30)      /* of one snapshot's text */
#define STATREG_LOAD_MAX_STAT_BYTES ((size_t)1 << 24) /* of one stat or string */
#define STATREG_LOAD_MAX_DEPTH 512                    /* of nested arrays and objects */
#define STATREG_LOAD_MAX_SECONDS 30                   /* to fetch a URL */

/*
 * What a path can stand for. Later versions may add types.
 *
 * A live file that is still being made reads as empty, and one that lacks stats gives a warning.
 *
 * A URL is fetched by libcurl, on a thread that ends with the call. It gives up after 30 seconds,
 * or after 10 of silence, and the limits on size apply. Any status but 200 is an error, even a
 * redirection. SSL_CERT_FILE names certificates to trust, and http_proxy, https_proxy and no_proxy
 * apply.
 */
enum statreg_source_type {
    STATREG_SOURCE_TEXT, /* a file of JSON; also a name that stands for nothing */
    STATREG_SOURCE_LIVE_FILE,
    STATREG_SOURCE_PROCESS,   /* a pid in decimal, for that process's live file */
    STATREG_SOURCE_DIRECTORY, /* of workers, as statreg_sum_add_directory reads it */
    STATREG_SOURCE_URL,       /* http:// or https:// */
};

/* Tells what a name stands for. A file wins over a pid or a URL that is spelt the same. */
STATREG_API enum statreg_source_type statreg_source_type_of(const char *name);

/* Opens a live file by its path or its process's pid, with messages like statreg_load's. */
STATREG_API statreg_live *statreg_source_open_live(const char *name);

/*
 * Replaces `out` with the total of a file, a process, a directory or a URL.
 *
 * If `stream` is NULL, it reads the source that `path` names: see statreg_source_type(3). Otherwise
 * it reads the stream, which stays open, and `path` only names that in messages. Pass a stream if
 * the path comes from someone whom you do not trust. A log is added up as by statreg_log_total.
 *
 * Unless `warning` is NULL, it is set to what statreg_log_warning would give. The text is valid
 * until this thread next calls this function.
 *
 * A snapshot that is loaded and written again gives the same bytes. None of these changes it:
 *
 * - pretty-printing, CRLF, blank lines and a UTF-8 byte order mark
 * - members, stats, labels or buckets in another order
 * - 100.0 for 100, or a large number rounded to a double while its `_exact` sibling stays
 * - unknown members, with numbers of any size
 * - a member that is left out instead of null
 *
 * Derived figures are computed again, and may be missing. Only `le` is checked, as it shows bounds
 * that were changed. A missing `time_ns` or `interval_ns` is 0, and a missing `reset` or `parallel`
 * is false.
 *
 * The timer files of ML-Agents, from Python, C# or STATREG_TIMERS_JSON, are known by their members:
 *
 * - A node becomes the timer timer/PATH, with its total rounded to nanoseconds. Its self time is
 *   computed again. The files have no extremes, so `min` and `max` are 0. A negative total becomes
 *   0, with a warning.
 * - The root's total is also the interval. The time is `end_time_seconds`, or else
 *   `start_time_seconds` plus that total, or else 0.
 * - A gauge becomes a real gauge, with `range` unless its count is 0. Past 2^53 it becomes an
 *   integer gauge. Infinity, INF and NaN are read bare or quoted, and null is NaN. C#'s running
 *   averages are left out.
 * - Metadata becomes the gauges that statreg_set_metadata makes. It holds the command line, so look
 *   at it before you share it.
 * - A timer whose key would pass STATREG_MAX_KEY is refused. Such metadata is left out, with a
 *   warning.
 *
 * A failure leaves `out` as it was. statreg_last_error() then gives FILE:LINE:COLUMN: CAUSE, with
 * the column in characters and with control characters escaped.
 *
 *     -EBADMSG          the text is cut short, is not JSON in UTF-8, or has neither format;
 *                       a figure is missing, is out of range or disagrees with another;
 *                       a key or a member appears twice; a key disagrees with its labels
 *     -ENOTSUP          its version, or a stat's kind, is newer than this library
 *     -EFBIG            it is past a limit: see STATREG_LOAD_MAX_BYTES
 *     -ENODATA          it holds no snapshot
 *     -EISDIR           it is a directory with no worker's file
 *     -EREMOTEIO        a URL could not be fetched
 *     -ETIMEDOUT        a URL took too long
 *     -EPROTONOSUPPORT  it is a URL, and there is no libcurl
 *     -ENOMEM, or the file's own error, such as -ENOENT
 */
STATREG_API int statreg_load(const char *path, FILE *stream, statreg_snapshot *out,
                             const char **warning);

/* A source that is read one snapshot at a time. Only one thread at a time may use it. */
typedef struct statreg_log statreg_log;

/*
 * Opens a source, to read its snapshots one by one.
 *
 * `path` and `stream` are as for statreg_load. It reads nothing yet. A log stays with the file that
 * it opened, so open it again after a rotation.
 */
STATREG_API statreg_log *statreg_log_open(const char *path, FILE *stream);

/* Frees a log, and closes its file if the log opened it. NULL is left alone. */
STATREG_API void statreg_log_close(statreg_log *log);

/*
 * Replaces `out` with the log's next snapshot, as soon as its last byte arrives.
 *
 * It gives -ENODATA at the end of the file, -EAGAIN if a non-blocking stream runs dry, and -EINTR
 * for a signal. After those, a later call goes on from the same byte, so it picks up what has been
 * appended. The other errors are statreg_load's, and after one it goes on with the snapshot that
 * follows. It reads nothing beyond the snapshot that it gives.
 *
 * It passes over a snapshot that a crash has cut short, even if the next one is on the same line.
 * It also passes over NUL bytes, which a loss of power can leave.
 *
 * A source that is not text gives its totals as they are, then -ENODATA, and so on in turns.
 */
STATREG_API int statreg_log_next(statreg_log *log, statreg_snapshot *out);

/*
 * Tells whether the last snapshot was of a dead process's live file, so that no other will follow.
 * It never blocks or allocates.
 */
STATREG_API bool statreg_log_has_ended(const statreg_log *log);

/* Is shown one snapshot of a log, which is valid during the call. Return 0 to go on. */
typedef int statreg_log_visitor(void *context, const statreg_snapshot *snapshot);

/*
 * Reads a log to its end, and replaces `out` with the exact total.
 *
 * A snapshot that has `reset` holds one interval, and all those are added up. One without it holds
 * totals, so only the last of each run of the program is added. A gauge has its last value. The
 * info is the last snapshot's, with the sum of the intervals that were added. A log is taken to
 * come from one source at a time. If it has no snapshot, the result is -ENODATA.
 *
 * statreg_log_warning tells what had to be assumed:
 *
 * - Two snapshots of totals whose intervals lie apart are of two runs, and both are added. That
 *   gives a warning unless the second is the shorter, since a clock that was set looks the same.
 * - Of two runs of totals that overlap, the one that wrote last is kept.
 * - A key that changes its kind, unit, buckets, `decimals` or `range` counts from the change on.
 *   For the earlier figures, load the lines before the one that the warning names.
 * - A key that gains or loses its unit is added up, in that unit.
 *
 * `visit`, unless NULL, sees each snapshot on the way. A result other than 0 ends the call. After
 * that or a failure, the snapshots that were read are in no total.
 */
STATREG_API int statreg_log_total(statreg_log *log, statreg_snapshot *out,
                                  statreg_log_visitor *visit, void *context);

/*
 * Gives one line that says where something was left out or had to be assumed, or NULL.
 *
 * It covers all that has been read. That the file ends inside a snapshot is said only while it
 * does. The text is valid until the log is next read or closed. It never blocks or allocates.
 */
STATREG_API const char *statreg_log_warning(const statreg_log *log);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/load.h>
#endif

#endif

/*
 * A reporter publishes a registry at an interval, and hands each snapshot to sinks. A sink is a
 * destination: a file, a log, a StatsD server or a callback. Each sink has a reader and a thread of
 * its own, except that one thread runs all of a reporter's callbacks. So a slow sink delays a flush
 * and the stop, but no update and no sink on another thread.
 */
#ifndef STATREG_REPORTER_H
#define STATREG_REPORTER_H

#include <statreg/format.h>

STATREG_BEGIN_

/* A running reporter. */
typedef struct statreg_reporter statreg_reporter;

/*
 * Says where a sink sends its reports. A sink gets either totals or intervals. Totals keep a
 * released key until the registry passes its limit on released keys.
 *
 * STATREG_SINK_FILE writes TARGET.RANDOM.tmp and renames it, without fsync. If that fails, the old
 * file stays whole. A new file's mode follows the umask. A file that exists keeps its group, mode
 * and ACL if the process may give it that group, and its owner if the process is root. A symbolic
 * link is followed once, at the start, and must lead to a regular file. No rename can work on a
 * file that is bind-mounted on its own, or whose directory the process may not change. Such a file
 * is written in place, so its readers may catch it half written.
 *
 * node_exporter refuses a series that stands in two files. So in a Prometheus file whose name ends
 * in .prom, the series that any program may have get the label statreg_file, with the file's name.
 * They are those that start with statreg_reporter_ or statreg_dropped_, the count of scope
 * mismatches, and the timers' root.
 *
 * STATREG_SINK_DIRECTORY keeps two files, named PID-RANDOM with 16 random hexadecimal digits, so a
 * reused pid overwrites nothing. For the global registry of a process with a live file, the first 8
 * digits are those of that file, so that a reader of both counts the process once.
 *
 *     NAME.json    the totals. It appears at the first report, and stays after the worker ends.
 *     NAME.lock    under an exclusive flock from before the first report until after the last.
 *                  Forked children do not hold it. A stop removes it. If anything else does, the
 *                  next report makes it again.
 *
 * A name that ends in .tmp is a report that is being written, or that a crash left. To read such a
 * directory yourself, first try flock(LOCK_SH | LOCK_NB) on a worker's lock file. EWOULDBLOCK means
 * that the worker lives. If the lock is free or missing, the JSON that you then read is final. A
 * process that starts a second reporter repeats its totals under a new name, unless it calls
 * statreg_restart in between.
 *
 * STATREG_SINK_JSON_LINES looks up its path for each line, so rotation needs no signal. If the file
 * ends in mid-line, the next snapshot starts on a fresh line. A line that is cut short in a file is
 * truncated away if possible, and written again. In a pipe it is finished as soon as there is room.
 * A named pipe may get its reader later, and stays open between lines.
 *
 * /dev/stdout, /dev/stderr and other paths to those files are written through the program's own
 * descriptor, even if that is a socket. The two names follow a redirection. /dev/fd/N is written
 * only while N stands for the file that it did at the start. Processes may share a file or pipe,
 * since they take turns with a record lock. The program's own output takes no turn, so it can land
 * inside a line that is longer than the pipe's capacity.
 *
 * STATREG_SINK_STATSD and STATREG_SINK_DOGSTATSD have no default address. A target of "host:port"
 * or "[::1]:port" means UDP. The name is looked up before each report, but once a second at most,
 * and the sink stays with one address for as long as the name has it. A name that does not resolve
 * does not fail the start: the counts wait, or go to its last addresses. If an address refuses, the
 * others are tried, and the name is looked up again. A datagram that this host refuses is not lost.
 * While a server elsewhere is down, datagrams can be lost, and one can be repeated as it returns.
 *
 * A target of "unix:///path" or "unixgram:///path" is a Unix datagram socket. The path is absolute,
 * and need not exist at the start. While the socket is missing the counts wait, and the sink
 * connects again. Only what a server had queued when it died is lost.
 *
 * A datagram holds whole lines, up to 1,432 bytes by UDP and 8 KiB on a Unix socket. A longer line
 * goes alone. One that is too long for any datagram, as 64 KiB is by UDP, is left out and counts as
 * a failure.
 */
enum statreg_sink_type {
    STATREG_SINK_CALLBACK = 1, /* gives each interval to `callback` */
    STATREG_SINK_FILE,         /* replaces the file `target` with the totals, in `format` */
    STATREG_SINK_DIRECTORY,    /* the same in JSON, under a name of its own in directory `target` */
    STATREG_SINK_JSON_LINES,   /* appends each interval to the file `target` */
    STATREG_SINK_STATSD,       /* sends each interval to `target`: "host:port" or "unix:///path" */
    STATREG_SINK_DOGSTATSD,    /* the same, with labels as tags */
    STATREG_SINK_TRACE_LOG,    /* writes the recorder's events to `target`.0.json and so on */
};

/* The greatest `writes_per_file` of a trace log. A sink that asks for more gives -EINVAL. */
#define STATREG_MAX_WRITES_PER_FILE 100

/* Describes one destination of a reporter. The members that its type does not use are ignored. */
struct statreg_sink {
    enum statreg_sink_type type STATREG_OPTIONAL_;
    const char *target STATREG_OPTIONAL_;
    enum statreg_format format STATREG_OPTIONAL_;

    /*
     * Gets each interval, in a snapshot that is valid until it returns. It returns 0, or -errno to
     * be offered the same snapshot next time. It runs on the reporter's thread, outside every lock.
     * It may call the library, but not flush or stop its own reporter. A child that it forks must
     * exec or _exit.
     */
    int (*callback)(void *context, const statreg_snapshot *snapshot) STATREG_OPTIONAL_;
    void *context STATREG_OPTIONAL_;

    /*
     * A trace log moves to its next file after so many writes, and reuses the oldest. "%p" in its
     * target stands for the process id.
     */
    uint32_t writes_per_file STATREG_OPTIONAL_; /* 0 means 10 */
    uint32_t file_count STATREG_OPTIONAL_;      /* 0 means 2 */

    uint64_t reserved[3] STATREG_OPTIONAL_;
};

/* Says what a reporter reports, where to, and how often. */
struct statreg_reporter_options {
    const struct statreg_sink *sinks STATREG_OPTIONAL_; /* at least one */
    size_t sink_count STATREG_OPTIONAL_;

    uint64_t interval_ms STATREG_OPTIONAL_; /* 0 means 10 seconds */

    /* Which keys to report, as in statreg_reader_options. */
    const char *const *patterns STATREG_OPTIONAL_;
    size_t pattern_count STATREG_OPTIONAL_;

    uint64_t reserved[4] STATREG_OPTIONAL_;
};

/*
 * Starts a reporter: it opens the sinks and starts their threads, with every signal blocked. The
 * first interval includes all that was counted before. Relative paths are resolved at the start, so
 * a later chdir does not matter. The call may wait for a resolver. In a forked child it waits up to
 * three seconds for the parent to let go of a trace log. Stop a reporter before freeing its
 * registry.
 *
 * It refuses a sink that cannot work, and statreg_last_error() says why. *reporter is then NULL.
 *
 * A sink of intervals that fails later keeps its snapshot, and each report tries that again. Once
 * it goes, a second snapshot follows with all the time since. A pipe or socket that stays full for
 * a second fails the report with -EAGAIN. Failures count in statreg/reporter/failures, whose label
 * `sink` has the type.
 *
 * If the program closes the sinks' descriptors, the files that take their numbers are left alone.
 * The sinks open their own again, and keep their locks. The check of a descriptor and its use are
 * two system calls, so close descriptors before the start if you can.
 *
 * If the program drops privileges, the sinks go on with the files that they have open. To make a
 * new file, as for a first report or after a rotation, the new user must be able to write to the
 * directory. A forked child has none of the reporter's threads, descriptors or locks.
 */
STATREG_API int statreg_reporter_start(statreg_reporter **reporter, statreg_registry *registry,
                                       const struct statreg_reporter_options *options);

/*
 * Starts a reporter with the sinks that the environment names. No other call reads these variables,
 * and an empty one counts as unset. Each of these is the target of one sink:
 *
 *     STATREG_JSON_FILE           a file to replace with the JSON snapshot
 *     STATREG_PROMETHEUS_FILE     the same with Prometheus text
 *     STATREG_TABLE_FILE          the same with the table
 *     STATREG_TIMERS_FLAT_FILE    the same with the timers by name
 *     STATREG_TIMERS_JSON_FILE    the same with the timers as ML-Agents' JSON
 *     STATREG_FOLDED_FILE         the same with folded stacks
 *     STATREG_DIRECTORY           a directory of workers
 *     STATREG_JSON_LINES          a file to append to
 *     STATREG_STATSD              host:port or unix:///path
 *     STATREG_DOGSTATSD           the same, with labels as tags
 *     STATREG_TRACE_LOG           the start of a trace log's file names; it starts the recorder too
 *
 * These are options:
 *
 *     STATREG_INTERVAL_MS              the interval, 10000 by default
 *     STATREG_KEYS                     patterns that select keys, separated by spaces
 *     STATREG_TRACE_WRITES_PER_FILE    the trace log's `writes_per_file`, 10 by default
 *     STATREG_TRACE_FILES              its `file_count`, 2 by default
 *     STATREG_TRACE_RING_EVENTS        the events in each of the recorder's rings, 16384 by default
 *
 * If no sink is named, or the program is set-user-ID, the call gives 0 and *reporter is NULL. It
 * must not overlap setenv(3).
 *
 * Such a reporter need not be stopped. It reports once more at a normal exit of this process, after
 * the program's own exit handlers, and the exit waits three seconds at most. Callback gauges are
 * read then too, so free one before its data goes.
 */
STATREG_API int statreg_reporter_start_from_env(statreg_reporter **reporter,
                                                statreg_registry *registry);

/*
 * Reports at once, and waits until every sink has been offered all updates that finished before the
 * call. It gives the error of the first sink that failed. It gives -EDEADLK on the reporter's own
 * thread, -ESRCH in a forked child, and 0 for NULL.
 */
STATREG_API int statreg_reporter_flush(statreg_reporter *reporter);

/*
 * Reports once more, ends the threads and frees the reporter. What a sink still cannot deliver is
 * dropped, and the call gives that sink's error.
 *
 * In a forked child it only frees, and writes nothing. On the reporter's own thread it does nothing
 * and gives -EDEADLK. NULL gives 0.
 */
STATREG_API int statreg_reporter_stop(statreg_reporter *reporter);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/reporter.h>
#endif

#endif

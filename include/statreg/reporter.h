/*
 * A reporter publishes a registry at an interval and hands the result to sinks. Each sink has a
 * thread of its own, but one thread runs all of a reporter's callbacks.
 */
#ifndef STATREG_REPORTER_H
#define STATREG_REPORTER_H

#include <statreg/format.h>

STATREG_BEGIN_

typedef struct statreg_reporter statreg_reporter;

enum statreg_sink_type {
    STATREG_SINK_CALLBACK = 1, /* gives each interval to `callback` */
    STATREG_SINK_FILE,         /* replaces the file `target` with the totals, in `format` */
    STATREG_SINK_DIRECTORY,    /* the same in JSON, under a name of its own in directory `target` */
    STATREG_SINK_JSON_LINES,   /* appends each interval to the file `target` */
    STATREG_SINK_STATSD,       /* sends each interval to `target`: "host:port" or "unix:///path" */
    STATREG_SINK_DOGSTATSD,    /* the same, with labels as tags */
    STATREG_SINK_TRACE_LOG,    /* writes the recorder's events to `target`.0.json and so on */
};

#define STATREG_MAX_WRITES_PER_FILE 100 /* a sink that asks for more gives -EINVAL */

/* A sink ignores the members that its type does not use. */
struct statreg_sink {
    enum statreg_sink_type type STATREG_OPTIONAL_;
    const char *target STATREG_OPTIONAL_;
    enum statreg_format format STATREG_OPTIONAL_;

    /*
     * Runs on the reporter's thread, outside every lock, and may call the library. The snapshot is
     * valid until it returns. It returns 0, or -errno to be offered the same snapshot next time.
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
 * Opens the sinks and starts their threads, with every signal blocked. It may wait for a resolver,
 * or for a trace log's lock. On failure *reporter is NULL. Stop a reporter before freeing its
 * registry.
 */
STATREG_API int statreg_reporter_start(statreg_reporter **reporter, statreg_registry *registry,
                                       const struct statreg_reporter_options *options);

/*
 * The same, with options from the STATREG_* variables of docs/reporter.md. If they name no sink, or
 * the program is set-user-ID, it gives 0 and *reporter is NULL. It must not overlap setenv(3).
 * Unless it is stopped, the reporter reports once more at a normal exit of this process.
 */
STATREG_API int statreg_reporter_start_from_env(statreg_reporter **reporter,
                                                statreg_registry *registry);

/*
 * Waits until every sink has been offered all updates that finished before the call, and gives the
 * error of the first sink that failed. Gives -EDEADLK on the reporter's own thread, -ESRCH in a
 * forked child, and 0 for NULL.
 */
STATREG_API int statreg_reporter_flush(statreg_reporter *reporter);

/*
 * Flushes, ends the threads and frees the reporter, whatever the flush gives. In a forked child it
 * only frees. On the reporter's own thread it does nothing and gives -EDEADLK. NULL gives 0.
 */
STATREG_API int statreg_reporter_stop(statreg_reporter *reporter);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/reporter.h>
#endif

#endif

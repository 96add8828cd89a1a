/*
 * Each sink has a reader of its own, so one that fails affects no other. A sink of intervals holds
 * on to a snapshot until all of it is delivered; meanwhile newer counts add up in its reader.
 *
 * A fork can catch a sink's thread anywhere, and the child then closes the sink. So nothing
 * that srg_sink_close frees changes after opening, except under the publish lock. A trace log's
 * capture and logbook do change, so a child leaves them.
 */
#ifndef SRG_REPORTER_SINK_H
#define SRG_REPORTER_SINK_H

#include <netinet/in.h>
#include <pthread.h>
#include <sys/socket.h>

#include <statreg/reader.h>
#include <statreg/registry.h>
#include <statreg/reporter.h>
#include <statreg/trace.h>

#include "reporter/lock_file.h"
#include "reporter/stream.h"

enum {
    SRG_PATIENCE_MS = 1000, /* for a full pipe or socket, or a lock that is taken */
    SRG_MOST_ADDRESSES = 16,
};

struct srg_sink;

struct srg_sink_type {
    const char *name; /* the label on its count of failures */
    bool totals;      /* its reader never resets */

    /* Runs on the sink's thread, as a resolver needs more stack than the caller may have. */
    int (*open)(struct srg_sink *sink, const struct statreg_sink *options);
    /* Takes the snapshot in the sink's format. NULL for a sink with a callback. */
    int (*write)(struct srg_sink *sink, const char *text, size_t size);
    /* Fills a trace log's capture, which stands in for the reader and the snapshot. */
    int (*collect)(struct srg_sink *sink, bool *any);
};

struct srg_trace_log {
    statreg_capture *capture; /* all that the current file holds */
    struct srg_logbook *pipelines;
    uint64_t pipelines_taken; /* those freed before the last take, which had their last events */
    uint64_t unfinished;      /* a digest of the unfinished spans of the last take */
    uint64_t writes;
    uint32_t writes_per_file, file_count;
};

struct srg_statsd_server {
    char *host; /* followed by its port */
    union srg_address {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } addresses[SRG_MOST_ADDRESSES], connected;
    size_t count, current;
    uint64_t resolve_at_ms;
};

struct srg_sink {
    const struct srg_sink_type *type;
    statreg_reader *reader;
    statreg_snapshot *snapshot;
    pthread_mutex_t *publishing; /* so that one reporter runs one callback gauge at a time */
    statreg_slot *failures;
    bool is_global;     /* its registry */
    bool held;          /* the snapshot is not yet delivered */
    size_t sent;        /* the bytes of its text that are */
    bool unfinished;    /* and other writers wait for the rest */
    bool in_background; /* no report is due, so a write must not wait long */

    int (*callback)(void *context, const statreg_snapshot *snapshot);
    void *context;
    enum statreg_format format;
    char *path;
    char *textfile_name;      /* of a file for node_exporter */
    statreg_descriptor file;  /* the file last replaced, or a log's for reading its last byte */
    struct srg_stream stream; /* of a log or a StatsD sink */
    off_t line_end;           /* of the last line appended to a file */
    bool left_fragment;       /* in a pipe, of a line that will start again */
    struct srg_lock_file lock;
    struct srg_trace_log log;
    struct srg_statsd_server server;
};

extern const struct srg_sink_type srg_file_sink, srg_directory_sink, srg_lines_sink,
    srg_statsd_sink, srg_dogstatsd_sink, srg_trace_log_sink;

/* The text of a trace log's current file. */
int srg_trace_log_write(const struct srg_trace_log *log, FILE *stream);

/* The steps before and after its type's `open`. `sink` starts zeroed, and must then be closed. */
int srg_sink_prepare(struct srg_sink *sink, statreg_registry *registry,
                     const struct statreg_sink *options,
                     const struct statreg_reader_options *filter);
int srg_sink_count_failures(struct srg_sink *sink, statreg_registry *registry);

/* Delivers all that was counted so far. Only on the sink's thread, as is the next. */
int srg_sink_flush(struct srg_sink *sink);
/* Sends as much of an unfinished line as goes readily. */
void srg_sink_continue(struct srg_sink *sink);
/* A sink that was `inherited` through a fork leaves its files alone. */
void srg_sink_close(struct srg_sink *sink, bool inherited);

/* Makes `path` absolute, so that it survives a chdir. */
int srg_sink_set_path(struct srg_sink *sink, const char *path);

/* The caller frees it. NULL, with the explanation, if out of memory. */
__attribute__((format(printf, 1, 2))) char *srg_format_path(const char *format, ...);

/* Reads a number that is all decimal digits and not 0. */
bool srg_parse_positive(const char *text, uint64_t *value);

#endif

/*
 * Each sink has a reader of its own, so one that fails affects no other. A sink of intervals holds
 * on to a snapshot until all of it is delivered; meanwhile newer counts add up in its reader.
 *
 * A fork can catch the reporter's thread anywhere, and the child then closes the sink. So nothing
 * that srg_sink_close frees changes after opening, except under the publish lock. A trace log's
 * capture does change, so a child leaves it.
 */
#ifndef SRG_REPORTER_SINK_H
#define SRG_REPORTER_SINK_H

#include <statreg/reader.h>
#include <statreg/registry.h>
#include <statreg/reporter.h>
#include <statreg/trace.h>

#include "os/descriptor.h"

struct srg_sink;

struct srg_sink_type {
    const char *name; /* the label on its count of failures */
    bool totals;      /* its reader never resets */

    int (*open)(struct srg_sink *sink, const struct statreg_sink *options);
    /* Takes the snapshot in the sink's format. NULL for a sink with a callback. */
    int (*write)(struct srg_sink *sink, const char *text, size_t size);
    /* Fills a trace log's capture, which stands in for the reader and the snapshot. */
    int (*collect)(struct srg_sink *sink, bool *any);
};

struct srg_trace_log {
    statreg_capture *capture; /* all that the current file holds */
    uint64_t writes;
    uint32_t writes_per_file, file_count;
};

struct srg_sink {
    const struct srg_sink_type *type;
    statreg_reader *reader;
    statreg_snapshot *snapshot;
    statreg_slot *failures;
    bool held;   /* the snapshot is not yet delivered */
    size_t sent; /* the bytes of its text that are */

    int (*callback)(void *context, const statreg_snapshot *snapshot);
    void *context;
    enum statreg_format format;
    char *path;
    char *lock_path;            /* removed on closing */
    struct srg_descriptor file; /* a socket, or a lock */
    struct srg_trace_log log;
};

extern const struct srg_sink_type srg_file_sink, srg_directory_sink, srg_lines_sink,
    srg_statsd_sink, srg_dogstatsd_sink, srg_trace_log_sink;

/* `sink` starts zeroed, and must be closed even if this fails. */
int srg_sink_open(struct srg_sink *sink, statreg_registry *registry,
                  const struct statreg_sink *options, const struct statreg_reader_options *filter);
/* Delivers all that was counted so far. Only on the reporter's thread. */
int srg_sink_flush(struct srg_sink *sink);
/* A sink that was `inherited` through a fork leaves its files alone. */
void srg_sink_close(struct srg_sink *sink, bool inherited);

/* Makes `path` absolute, so that it survives a chdir. */
int srg_sink_set_path(struct srg_sink *sink, const char *path);

/* Creates `temporary`, which must not exist, and renames it to `path`. */
int srg_replace_file(const char *path, const char *temporary, const char *text, size_t size);

/* Writes from text[*sent] on, and advances *sent. Gives 0 or -errno, with no explanation. */
int srg_write_rest(int fd, const char *text, size_t size, size_t *sent);

/* Reads a number that is all decimal digits and not 0. */
bool srg_parse_positive(const char *text, uint64_t *value);

#endif

/*
 * The sink that keeps a rotating log of the recorder's events. An append can be cut anywhere by a
 * kill, so each write replaces its whole file. That also joins flows across the file's writes.
 */
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/error.h"
#include "report/sink.h"
#include "trace/capture.h"

enum {
    DEFAULT_WRITES_PER_FILE = 10,
    DEFAULT_FILE_COUNT = 2,
};

static int write_file(struct srg_sink *sink, const char *text, size_t size)
{
    struct srg_trace_log *log = &sink->log;
    char temporary[PATH_MAX], path[PATH_MAX];
    unsigned number = (unsigned)(log->writes / log->writes_per_file % log->file_count);
    /* One name, so that kills leave no more than one such file behind. */
    snprintf(temporary, sizeof temporary, "%s.tmp", sink->path);
    snprintf(path, sizeof path, "%s.%u.json", sink->path, number);
    unlink(temporary);
    int error = srg_replace_file(path, temporary, text, size);
    log->writes += !error;
    return error;
}

/* A report with nothing new is no write, so that an idle program keeps its history. */
static int take_events(struct srg_sink *sink, bool *any)
{
    struct srg_trace_log *log = &sink->log;
    bool same_file = log->writes % log->writes_per_file;
    uint64_t before = same_file ? log->capture->count + log->capture->lost : 0;
    int error = same_file ? srg_capture_extend(log->capture) : statreg_capture_take(log->capture);
    *any = log->capture->count + log->capture->lost > before;
    return error;
}

static int open_log(struct srg_sink *sink, const struct statreg_sink *options)
{
    struct srg_trace_log *log = &sink->log;
    if (options->writes_per_file > STATREG_MAX_WRITES_PER_FILE)
        return srg_fail(-EINVAL, "a trace log takes at most 100 writes per file");
    log->writes_per_file =
        options->writes_per_file ? options->writes_per_file : DEFAULT_WRITES_PER_FILE;
    log->file_count = options->file_count ? options->file_count : DEFAULT_FILE_COUNT;
    int error = srg_sink_set_path(sink, options->target);
    if (error)
        return error;
    if (!(log->capture = statreg_capture_new()))
        return -ENOMEM;

    char lock[PATH_MAX];
    if (strlen(sink->path) + sizeof ".4294967295.json" > sizeof lock)
        return srg_fail(-ENAMETOOLONG, "the sink's path is too long");
    snprintf(lock, sizeof lock, "%s.lock", sink->path);
    if ((error = srg_private_open(&sink->file, lock, O_WRONLY | O_CREAT | O_NONBLOCK)))
        return srg_fail(error, "the trace log's directory is missing or not writable");
    if (flock(sink->file.fd, LOCK_EX | LOCK_NB) == 0)
        return 0;
    return errno == EWOULDBLOCK ? srg_fail(-EBUSY, "another reporter is writing this trace log")
                                : srg_fail(-errno, "the trace log cannot be locked");
}

const struct srg_sink_type srg_trace_log_sink = {
    .name = "trace_log", .open = open_log, .write = write_file, .collect = take_events};

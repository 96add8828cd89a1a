/*
 * The sink that keeps a rotating log of the recorder's events. An append can be cut anywhere by a
 * kill, so each write replaces its whole file. That also joins flows across the file's writes.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "os/fork.h"
#include "pipeline/logbook.h"
#include "reporter/replace.h"
#include "reporter/sink.h"
#include "trace/capture.h"

enum {
    DEFAULT_WRITES_PER_FILE = 10,
    DEFAULT_FILE_COUNT = 2,
    /* A daemon's parent may be about to exit, and a new child about to close its copy. */
    PARENT_PATIENCE_MS = 3000,
    CHILD_PATIENCE_MS = 100,
};

static char *name_file(const struct srg_sink *sink, uint64_t number)
{
    return srg_format_path("%s.%u.json", sink->path, (unsigned)(number % sink->log.file_count));
}

static int keep_trace_log_lock(struct srg_sink *sink, unsigned patience_ms)
{
    int error = srg_lock_file_keep(&sink->lock, patience_ms);
    if (error == -EBUSY)
        return srg_fail(error, "the trace log is in use; %p in its name stands for the pid");
    if (error == -ENOLCK)
        return srg_fail(error, "the trace log cannot be locked");
    return error ? srg_fail(error, "the trace log's directory is missing or not writable") : 0;
}

/* With no text it only checks that the file can be written. */
static int replace_current(struct srg_sink *sink, const char *text, size_t size)
{
    /* One name, so that kills leave no more than one such file behind. */
    char *temporary = srg_format_path("%s.tmp", sink->path);
    char *path = name_file(sink, sink->log.writes / sink->log.writes_per_file);
    int error = -ENOMEM;
    if (temporary && path) {
        unlink(temporary);
        error = text ? srg_replace_file(&sink->file, path, temporary, text, size)
                     : srg_check_replaceable(&sink->file, path, temporary);
    }
    free(path);
    free(temporary);
    return error;
}

/* A lock file that cannot be made again keeps nobody out, and is no reason to stop. */
static int write_trace_log(struct srg_sink *sink, const char *text, size_t size)
{
    int error = keep_trace_log_lock(sink, 0);
    if (error != -EBUSY)
        error = replace_current(sink, text, size);
    sink->log.writes += !error;
    return error;
}

/* A call that hangs may leave no other event, so it is news, but only once. */
static uint64_t digest_unfinished(const statreg_capture *capture)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < capture->unfinished; i++)
        digest += srg_capture_event(capture, capture->count + i)->time_ns + 1;
    return digest;
}

/* A report with nothing new is no write, so that an idle program keeps its history. */
static int take_events(struct srg_sink *sink, bool *any)
{
    struct srg_trace_log *log = &sink->log;
    bool same_file = log->writes % log->writes_per_file;
    uint64_t before = same_file ? log->capture->count + log->capture->lost : 0;
    uint64_t freed = srg_logbook_count(log->pipelines);
    int error = same_file ? srg_capture_extend(log->capture) : statreg_capture_take(log->capture);
    if (error)
        return error;
    if (!same_file)
        srg_logbook_forget(log->pipelines, log->pipelines_taken);
    log->pipelines_taken = freed;

    uint64_t unfinished = digest_unfinished(log->capture);
    *any = log->capture->count + log->capture->lost > before ||
           (unfinished && unfinished != log->unfinished);
    log->unfinished = unfinished;
    return 0;
}

static void put_pipelines(struct srg_output *out, uint32_t pid, void *logbook)
{
    (void)pid;
    srg_logbook_write(logbook, out);
}

int srg_trace_log_write(const struct srg_trace_log *log, FILE *stream)
{
    return srg_capture_write_with(log->capture, stream, put_pipelines, log->pipelines);
}

/* The first that is missing, or else the oldest, so that a restart spares the end of the last run.
 */
static uint64_t first_file(const struct srg_sink *sink)
{
    uint64_t oldest = 0;
    struct timespec least = {0};
    for (uint64_t number = 0; number < sink->log.file_count; number++) {
        char *path = name_file(sink, number);
        struct stat status;
        bool found = path && stat(path, &status) == 0;
        free(path);
        if (!found)
            return number;
        struct timespec written = status.st_mtim;
        if (!number || written.tv_sec < least.tv_sec ||
            (written.tv_sec == least.tv_sec && written.tv_nsec < least.tv_nsec)) {
            oldest = number;
            least = written;
        }
    }
    return oldest;
}

/* "%p" gives each process that inherits the target a log of its own. */
static int set_path(struct srg_sink *sink, const char *target)
{
    const char *mark = strstr(target, "%p");
    if (!mark)
        return srg_sink_set_path(sink, target);
    char *path = srg_format_path("%.*s%d%s", (int)(mark - target), target, getpid(), mark + 2);
    int error = path ? srg_sink_set_path(sink, path) : -ENOMEM;
    free(path);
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
    int error = set_path(sink, options->target);
    if (error)
        return error;
    if (!(log->capture = statreg_capture_new()) || !(log->pipelines = srg_logbook_new()) ||
        !(sink->lock.path = srg_format_path("%s.lock", sink->path)))
        return -ENOMEM;
    if ((error =
             keep_trace_log_lock(sink, srg_fork_depth() ? PARENT_PATIENCE_MS : CHILD_PATIENCE_MS)))
        return error;
    log->writes = first_file(sink) * log->writes_per_file;
    /* A rename replaces a link or a device as well, and only the log's own names are used. */
    error = replace_current(sink, NULL, 0);
    return error == -EINVAL ? 0 : error;
}

const struct srg_sink_type srg_trace_log_sink = {
    .name = "trace_log", .open = open_log, .write = write_trace_log, .collect = take_events};

/*
 * The sink that keeps a rotating log of the recorder's events. An append can be cut anywhere by a
 * kill, so each write replaces its whole file. That also joins flows across the file's writes.
 */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "reporter/sink.h"
#include "trace/capture.h"

enum {
    DEFAULT_WRITES_PER_FILE = 10,
    DEFAULT_FILE_COUNT = 2,
};

static void name_file(char path[PATH_MAX], const struct srg_sink *sink, uint64_t number)
{
    snprintf(path, PATH_MAX, "%s.%u.json", sink->path, (unsigned)(number % sink->log.file_count));
}

static int write_file(struct srg_sink *sink, const char *text, size_t size)
{
    struct srg_trace_log *log = &sink->log;
    char temporary[PATH_MAX], path[PATH_MAX];
    /* One name, so that kills leave no more than one such file behind. */
    snprintf(temporary, sizeof temporary, "%s.tmp", sink->path);
    name_file(path, sink, log->writes / log->writes_per_file);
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

/* The first that is missing, or else the oldest, so that a restart spares the end of the last run.
 */
static uint64_t first_file(const struct srg_sink *sink)
{
    uint64_t oldest = 0;
    struct timespec least = {0};
    for (uint64_t number = 0; number < sink->log.file_count; number++) {
        char path[PATH_MAX];
        struct stat status;
        name_file(path, sink, number);
        if (stat(path, &status) != 0)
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
    char *path;
    if (asprintf(&path, "%.*s%d%s", (int)(mark - target), target, getpid(), mark + 2) < 0)
        return srg_no_memory();
    int error = srg_sink_set_path(sink, path);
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
    if (!(log->capture = statreg_capture_new()))
        return -ENOMEM;

    char lock[PATH_MAX];
    if (strlen(sink->path) + sizeof ".4294967295.json" > sizeof lock)
        return srg_fail(-ENAMETOOLONG, "the sink's path is too long");
    snprintf(lock, sizeof lock, "%s.lock", sink->path);
    if ((error = srg_descriptor_open(&sink->file, lock, O_WRONLY | O_CREAT | O_NONBLOCK)))
        return srg_fail(error, "the trace log's directory is missing or not writable");
    if (flock(sink->file.fd, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK
                   ? srg_fail(-EBUSY, "the trace log is in use; %p in its name stands for the pid")
                   : srg_fail(-errno, "the trace log cannot be locked");
    log->writes = first_file(sink) * log->writes_per_file;
    return 0;
}

const struct srg_sink_type srg_trace_log_sink = {
    .name = "trace_log", .open = open_log, .write = write_file, .collect = take_events};

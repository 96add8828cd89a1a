/* Any file is read as a log. One that has been replaced, rotated or rewritten is read afresh. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <statreg/load.h>
#include <statreg/reader.h>
#include <statreg/registry.h>

#include "common/copy.h"
#include "common/message.h"
#include "common/operand.h"
#include "top/source.h"

/* A long log is shown as it is read, at this pace in seconds. */
static const double slice = 0.5;

enum {
    HEAD_SIZE = 4096
};

/* All that ends when the file is read afresh. */
struct opening {
    FILE *stream;
    statreg_log *log;
    struct stat seen;
    char head[HEAD_SIZE]; /* the first bytes, which tell a rewritten file from one that has grown */
    ssize_t head_size;
    statreg_registry *intervals;
    uint64_t intervals_ns;
    size_t snapshots;
    bool growing;
    bool refused;  /* the last one */
    char *problem; /* the last that there was */
};

struct followed_file {
    const char *name, *path;
    statreg_snapshot *last, *next;
    struct opening open;
};

struct followed_file *followed_file_new(const char *operand)
{
    struct followed_file *file = allocated(calloc(1, sizeof *file));
    file->name = operand_name(operand);
    file->path = is_standard_input(operand) ? NULL : operand;
    file->last = allocated(statreg_snapshot_new());
    file->next = allocated(statreg_snapshot_new());
    return file;
}

static void close_file(struct opening *open)
{
    statreg_log_close(open->log);
    if (open->stream)
        fclose(open->stream);
    statreg_registry_free(open->intervals);
    free(open->problem);
    *open = (struct opening){0};
}

static bool is_replaced(const struct followed_file *file)
{
    struct stat now;
    return file->path && (stat(file->path, &now) != 0 || now.st_ino != file->open.seen.st_ino ||
                          now.st_dev != file->open.seen.st_dev);
}

enum change {
    UNCHANGED,
    GROWN,
    REWRITTEN
};

static enum change look_for_change(struct opening *open)
{
    struct stat before = open->seen, *now = &open->seen;
    char head[HEAD_SIZE];
    if (fstat(fileno(open->stream), now) != 0 || !S_ISREG(now->st_mode))
        return UNCHANGED;

    ssize_t size = pread(fileno(open->stream), head, sizeof head, 0);
    if (now->st_size < before.st_size || size < open->head_size ||
        memcmp(head, open->head, (size_t)open->head_size) != 0)
        return REWRITTEN;
    memcpy(open->head, head, (size_t)(open->head_size = size));
    if (now->st_size > before.st_size)
        return GROWN;
    return is_same_time(now->st_mtim, before.st_mtim) || open->snapshots > 1 ? UNCHANGED
                                                                             : REWRITTEN;
}

static void set_problem(struct opening *open, const char *problem)
{
    free(open->problem);
    open->problem = allocated(strdup(problem));
}

/* A program that comes back with other kinds or buckets under its keys starts a new total. */
static void add_interval(struct opening *open, const statreg_snapshot *snapshot)
{
    if (statreg_update_interval(open->intervals, snapshot) != 0) {
        set_problem(open, "a key has changed its kind or buckets; the totals are since then");
        statreg_registry_free(open->intervals);
        open->intervals = allocated(statreg_registry_new());
        open->intervals_ns = 0;
        allocated(statreg_update_interval(open->intervals, snapshot) ? NULL : open);
    }
    open->intervals_ns += statreg_snapshot_get_info(snapshot)->interval_ns;
}

static void take_next(struct followed_file *file, struct findings *findings)
{
    struct statreg_snapshot_info info = *statreg_snapshot_get_info(file->next);
    if (!info.time_ns) {
        struct timespec written = file->open.seen.st_mtim;
        info.time_ns = (int64_t)((uint64_t)written.tv_sec * 1000000000 + (uint64_t)written.tv_nsec);
        statreg_snapshot_set_info(file->next, &info);
    }
    bool first = file->open.snapshots++ == 0;
    if (first && info.time_ns <= statreg_snapshot_get_info(file->last)->time_ns) {
        findings_forget_history(findings);
        statreg_snapshot_set_info(file->last, &(struct statreg_snapshot_info){0});
    }
    findings_add_counts(findings, file->next, file->last);
    history_set_gauges(findings->history, file->next);
    if (info.reset)
        add_interval(&file->open, file->next);
    statreg_snapshot_swap(file->last, file->next);
}

/* As statreg_log_total has it: the intervals, and the last snapshot if it is none. */
static void publish_total(const struct followed_file *file, struct findings *findings)
{
    struct statreg_snapshot_info info = *statreg_snapshot_get_info(file->last);
    statreg_snapshot *total = findings->total;

    allocated(statreg_publish(file->open.intervals, total, 0) ? NULL : total);
    if (!info.reset) {
        statreg_registry *sum = allocated(statreg_registry_new());
        if (statreg_update_interval(sum, total) || statreg_update_interval(sum, file->last) ||
            statreg_publish(sum, total, 0))
            copy_stats(total, file->last, &(struct filter){0});
        statreg_registry_free(sum);
    }
    info.interval_ns = file->open.intervals_ns + (info.reset ? 0 : info.interval_ns);
    statreg_snapshot_set_info(total, &info);
    findings->total_is_new = true;
}

/* Gives 0 if the slice of time ran out, or else what ended the reading. */
static int read_on(struct followed_file *file, struct findings *findings)
{
    struct opening *open = &file->open;
    size_t before = open->snapshots;
    int stop = 0;

    for (double end = seconds_running() + slice; !stop && seconds_running() < end;) {
        int error = statreg_log_next(open->log, file->next);
        if (error == -ENODATA || error == -EAGAIN) {
            stop = error;
        } else if ((open->refused = error != 0)) {
            set_problem(open, statreg_last_error());
            stop = error == -EBADMSG || error == -ENOTSUP || error == -EFBIG ? 0 : error;
        } else {
            take_next(file, findings);
        }
    }
    if (open->snapshots > before)
        publish_total(file, findings);
    return stop;
}

bool file_goes_on(struct followed_file *file, const struct findings *findings)
{
    enum change change = file->open.log ? look_for_change(&file->open) : REWRITTEN;
    file->open.growing = change == GROWN;
    /* A log that was rotated is first read to its end. */
    if (change == REWRITTEN ||
        (change == UNCHANGED && findings->status.condition != READING && is_replaced(file)))
        close_file(&file->open);
    return file->open.log;
}

/* A pipe must not block, or its last snapshots would never be shown. */
void start_file(struct followed_file *file, FILE *stream)
{
    int fd = fileno(stream);
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
    lseek(fd, 0, SEEK_SET); /* standard input keeps its offset when it is opened again */
    fstat(fd, &file->open.seen);
    file->open.stream = stream;
    file->open.log = allocated(statreg_log_open(file->name, stream));
    file->open.intervals = allocated(statreg_registry_new());
    file->open.growing = true;
    look_for_change(&file->open);
}

int follow_file(struct followed_file *file, struct findings *findings)
{
    struct opening *open = &file->open;
    int stop = read_on(file, findings);
    /* A snapshot that is cut short is no fault while the file is still growing. */
    const char *cut = stop == -ENODATA && !open->growing ? statreg_log_warning(open->log) : NULL;
    const char *message = cut && !open->refused ? cut : open->problem ? open->problem : "";
    findings_set_condition(findings,
                           open->refused     ? UNREADABLE
                           : !stop           ? READING
                           : open->snapshots ? UP_TO_DATE
                           : cut             ? UNREADABLE
                                             : EMPTY,
                           message);
    findings->status.living = 0;
    return stop == -EAGAIN ? fileno(open->stream) : -1;
}

/* Any file is read as a log. One that has been replaced, rotated or rewritten is read afresh. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <statreg/load.h>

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
    statreg_builder *ended; /* the intervals, and the runs before the last */
    uint64_t ended_ns;
    size_t snapshots;
    bool growing;
    bool refused;                                   /* the last one */
    char problem[sizeof(struct status){0}.message]; /* the last that there was */
};

struct followed_file {
    const char *operand;
    statreg_snapshot *last, *next;
    struct opening open;
};

struct followed_file *followed_file_new(const char *operand)
{
    struct followed_file *file = allocated(calloc(1, sizeof *file));
    file->operand = operand;
    file->last = allocated(statreg_snapshot_new());
    file->next = allocated(statreg_snapshot_new());
    return file;
}

static void close_file(struct opening *open)
{
    statreg_log_close(open->log);
    if (open->stream)
        fclose(open->stream);
    statreg_builder_free(open->ended);
    *open = (struct opening){0};
}

static bool is_replaced(const struct followed_file *file)
{
    struct stat now;
    return !is_standard_input(file->operand) &&
           (stat(file->operand, &now) != 0 || now.st_ino != file->open.seen.st_ino ||
            now.st_dev != file->open.seen.st_dev);
}

enum file_change {
    UNCHANGED,
    GROWN,
    REWRITTEN
};

static enum file_change look_for_change(struct opening *open)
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
    return ns_of(now->st_mtim) == ns_of(before.st_mtim) || open->snapshots > 1 ? UNCHANGED
                                                                               : REWRITTEN;
}

static void set_problem(struct opening *open, const char *problem)
{
    snprintf(open->problem, sizeof open->problem, "%s", problem);
}

/* A stat that names no unit takes that of `other`, which may be NULL. */
static int merge_stat(statreg_builder *sum, struct statreg_stat stat,
                      const struct statreg_stat *other)
{
    struct statreg_options options = *stat.options;
    if (other && !options.unit)
        options.unit = other->options->unit;
    stat.options = &options;
    return statreg_builder_merge_interval(sum, &stat);
}

/* Its stats take the units that they lack from `units`. */
static void fill_sum(statreg_builder *sum, const statreg_snapshot *from,
                     const statreg_snapshot *units)
{
    struct statreg_stat stat, other;
    for (size_t i = 0; statreg_snapshot_at(from, i, &stat) == 0; i++)
        merge_stat(sum, stat, statreg_snapshot_find(units, stat.key, &other) ? NULL : &other);
}

/* A program that comes back with other kinds, units or buckets under its keys starts a new sum. */
static void add_snapshot(struct opening *open, statreg_builder *sum, uint64_t *ns,
                         const statreg_snapshot *snapshot)
{
    statreg_snapshot *before = allocated(statreg_snapshot_new());
    struct statreg_stat stat, old;
    int error = 0;
    for (size_t i = 0; !error && statreg_snapshot_at(snapshot, i, &stat) == 0; i++) {
        bool known = statreg_builder_find(sum, stat.key, &old) == 0;
        if (known && !old.options->unit && stat.options->unit) {
            expect_success(statreg_builder_finish(sum, before));
            fill_sum(sum, before, snapshot);
        }
        error = merge_stat(sum, stat, known && !stat.options->unit ? &old : NULL);
    }
    if (error) {
        set_problem(open, "a key has changed its kind, unit or buckets; the totals are since then");
        expect_success(statreg_builder_finish(sum, before));
        fill_sum(sum, snapshot, snapshot);
    }
    *ns = (error ? 0 : *ns) + statreg_snapshot_get_info(snapshot)->interval_ns;
    statreg_snapshot_free(before);
}

/* Whether two cumulative snapshots cover different times, and so are of different runs. */
static bool are_apart(const struct statreg_snapshot_info *a, const struct statreg_snapshot_info *b)
{
    __int128_t gap = (__int128_t)b->time_ns - a->time_ns;
    return a->interval_ns && b->interval_ns && (gap >= b->interval_ns || -gap >= a->interval_ns);
}

static void take_next(struct followed_file *file, struct findings *findings)
{
    struct statreg_snapshot_info info = *statreg_snapshot_get_info(file->next);
    if (!info.time_ns) {
        info.time_ns = ns_of(file->open.seen.st_mtim);
        statreg_snapshot_set_info(file->next, &info);
    }
    const struct statreg_snapshot_info *last = statreg_snapshot_get_info(file->last);
    bool first = file->open.snapshots++ == 0;
    if (first && info.time_ns <= last->time_ns) {
        findings_forget_history(findings);
        statreg_snapshot_set_info(file->last, &(struct statreg_snapshot_info){0});
    }
    findings_add_counts(findings, file->next, file->last, false);
    recent_advance(findings->recent, file->next);
    if (!first && (last->reset || are_apart(last, &info)))
        add_snapshot(&file->open, file->open.ended, &file->open.ended_ns, file->last);
    statreg_snapshot_swap(file->last, file->next);
}

/* What statreg_log_total would give if the log ended here. */
static void publish_total(struct followed_file *file, struct findings *findings)
{
    struct opening *open = &file->open;
    struct statreg_snapshot_info info = *statreg_snapshot_get_info(file->last);
    statreg_snapshot *total = findings->total;

    expect_success(statreg_builder_finish(open->ended, total));
    fill_sum(open->ended, total, total);
    statreg_builder *sum = allocated(statreg_builder_new());
    fill_sum(sum, total, file->last);
    info.interval_ns = open->ended_ns;
    add_snapshot(open, sum, &info.interval_ns, file->last);
    expect_success(statreg_builder_finish(sum, total));
    statreg_builder_free(sum);
    statreg_snapshot_set_info(total, &info);
    findings->total_is_new = true;
}

/* Gives 0 if the slice of time ran out, or else what ended the reading. */
static int read_on(struct followed_file *file, struct findings *findings)
{
    struct opening *open = &file->open;
    size_t before = open->snapshots;
    int stop = 0;

    for (double end = seconds_on(CLOCK_MONOTONIC) + slice;
         !stop && seconds_on(CLOCK_MONOTONIC) < end;) {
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
    enum file_change change = file->open.log ? look_for_change(&file->open) : REWRITTEN;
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
    file->open.log = allocated(statreg_log_open(operand_name(file->operand), stream));
    file->open.ended = allocated(statreg_builder_new());
    file->open.growing = true;
    look_for_change(&file->open);
}

int follow_file(struct followed_file *file, struct findings *findings)
{
    struct opening *open = &file->open;
    int stop = read_on(file, findings);
    /* A snapshot that is cut short is no fault while the file is still growing. */
    const char *cut = stop == -ENODATA && !open->growing ? statreg_log_warning(open->log) : NULL;
    const char *message = cut && !open->refused ? cut : open->problem;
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

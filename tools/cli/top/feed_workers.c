/*
 * Workers write at different moments, and their files come and go. So the directory gives the
 * total, and the rates come from each worker's own snapshots.
 */
#include <stdlib.h>
#include <string.h>

#include "common/message.h"
#include "top/source.h"
#include "workers/workers.h"

struct worker {
    char name[sizeof(struct worker_file){0}.name];
    bool living;
    struct stat file;       /* zero if there is none */
    statreg_snapshot *last; /* NULL before its first snapshot and after its last */
};

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct worker *)a)->name, ((const struct worker *)b)->name);
}

static void add_snapshot(const struct directory *directory, struct worker *worker,
                         struct findings *findings)
{
    statreg_snapshot *snapshot = allocated(statreg_snapshot_new());
    if (!worker->last)
        worker->last = allocated(statreg_snapshot_new());
    if (directory_load(directory, worker->name, snapshot) == 0) {
        findings_add_counts(findings, snapshot, worker->last);
        statreg_snapshot_swap(snapshot, worker->last);
    }
    statreg_snapshot_free(snapshot);
}

/* Returns whether the worker has changed. One that had ended before the first look has no rate. */
static bool follow_worker(struct followed_workers *workers, const struct directory *directory,
                          struct worker *worker, struct findings *findings)
{
    struct worker unknown = {0}, *old = NULL;
    if (workers->known)
        old = bsearch(worker, workers->known, workers->count, sizeof *worker, by_name);
    if (!old)
        old = &unknown;
    worker->last = old->last;
    old->last = NULL;

    fstatat(directory->fd, worker->name, &worker->file, 0);
    bool written = worker->file.st_ino != old->file.st_ino ||
                   ns_of(worker->file.st_ctim) != ns_of(old->file.st_ctim);
    if (written && S_ISREG(worker->file.st_mode) &&
        (worker->living || worker->last || (workers->known && !old->file.st_ino)))
        add_snapshot(directory, worker, findings);
    if (!worker->living) {
        statreg_snapshot_free(worker->last);
        worker->last = NULL;
    }
    return written || worker->living != old->living;
}

/* Returns whether anything has changed. */
static bool follow_each(struct followed_workers *workers, const struct directory *directory,
                        struct findings *findings)
{
    struct worker *listed = allocated(calloc(directory->count + 1, sizeof *listed));
    struct stat status = {0};
    size_t count = 0;
    fstat(directory->fd, &status);
    bool changed = !workers->known || ns_of(status.st_ctim) != ns_of(workers->changed);

    for (size_t i = 0; i < directory->count && directory->files[i].state <= ENDED; i++) {
        struct worker *worker = &listed[count++];
        memcpy(worker->name, directory->files[i].name, sizeof worker->name);
        worker->living = directory->files[i].state == LIVING;
        changed |= follow_worker(workers, directory, worker, findings);
    }
    qsort(listed, count, sizeof *listed, by_name);

    changed |= count != workers->count;
    for (size_t i = 0; workers->known && i < workers->count; i++)
        statreg_snapshot_free(workers->known[i].last);
    free(workers->known);
    *workers = (struct followed_workers){workers->path, listed, count, status.st_ctim};
    return changed;
}

static enum condition add_up(const char *path, struct findings *findings)
{
    struct file_counts counts;
    bool added = read_workers(path, findings->total, &counts);
    if (added && counts.added) {
        history_set_gauges(findings->history, findings->total);
        findings->total_is_new = true;
    }
    findings->status.living = counts.living;
    if (!added || (counts.damaged && !counts.added))
        return UNREADABLE;
    return !counts.added ? EMPTY : counts.living ? UP_TO_DATE : ALL_ENDED;
}

void follow_workers(struct followed_workers *workers, struct findings *findings)
{
    static const char prefix[] = "statreg: ";
    struct directory directory;

    hold_messages();
    bool listed = directory_open(&directory, workers->path, false);
    bool changed = !listed || follow_each(workers, &directory, findings) ||
                   findings->status.condition == UNREADABLE;
    directory_close(&directory);
    enum condition condition = listed && changed ? add_up(workers->path, findings) : UNREADABLE;
    char *messages = release_messages();
    messages[strcspn(messages, "\n")] = '\0';
    if (changed)
        findings_set_condition(findings, condition, *messages ? messages + strlen(prefix) : "");
    free(messages);
}

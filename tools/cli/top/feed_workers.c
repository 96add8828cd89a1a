/*
 * Workers write at different moments, and their files come and go. So the directory gives the
 * total, and recent figures come from each worker's own snapshots.
 */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include <statreg/combine.h>

#include "common/message.h"
#include "common/total.h"
#include "top/source.h"

struct worker {
    char *name;
    statreg_snapshot *last; /* NULL once it has ended */
};

struct look {
    struct followed_workers *workers;
    struct findings *findings;
    void *seen; /* the tree that takes the place of `known` */
};

static int workers_by_name(const void *a, const void *b)
{
    return strcmp(((const struct worker *)a)->name, ((const struct worker *)b)->name);
}

static void free_worker(void *item)
{
    struct worker *worker = item;
    statreg_snapshot_free(worker->last);
    free(worker->name);
    free(worker);
}

/* One that had ended before the first look counts only in the whole run. */
static void follow_worker(void *context, const char *name, bool alive,
                          const statreg_snapshot *snapshot)
{
    struct look *look = context;
    struct worker *worker = allocated(calloc(1, sizeof *worker));
    worker->name = allocated(strdup(name));
    struct worker **old = tfind(worker, &look->workers->known, workers_by_name);
    allocated(tsearch(worker, &look->seen, workers_by_name));

    if (old) {
        worker->last = (*old)->last;
        (*old)->last = NULL;
    }
    if (!worker->last && (alive || (!old && look->workers->has_looked)))
        worker->last = allocated(statreg_snapshot_new());
    if (!worker->last)
        return;
    /* A dead process's live file may bear an earlier time, though the clock was not set back. */
    if (alive)
        findings_add_counts(look->findings, snapshot, worker->last, true);
    else
        recent_gather(look->findings->recent, snapshot, worker->last, true);
    expect_success(statreg_snapshot_copy(worker->last, snapshot));
    if (!alive) {
        statreg_snapshot_free(worker->last);
        worker->last = NULL;
    }
}

static enum condition add_up_workers(struct followed_workers *workers, struct findings *findings)
{
    struct look look = {workers, findings, NULL};
    struct statreg_worker_counts counts;
    statreg_snapshot *total = allocated(statreg_snapshot_new());
    bool added =
        read_workers(workers->path,
                     &(struct statreg_sum_options){.visit_worker = follow_worker, .context = &look},
                     STATREG_FOLD_NEVER, total, &counts);

    tdestroy(workers->known, free_worker);
    workers->known = look.seen;
    workers->has_looked = added;
    if (added && counts.added) {
        statreg_snapshot_swap(total, findings->total);
        recent_advance(findings->recent, findings->total);
        findings->total_is_new = true;
    }
    statreg_snapshot_free(total);
    findings->status.living = counts.living;
    if (!added || (counts.damaged && !counts.added))
        return UNREADABLE;
    return !counts.added ? EMPTY : counts.living ? UP_TO_DATE : ALL_ENDED;
}

/* A new report changes the directory. A live file and the death of a worker do not. */
static bool may_have_changed(struct followed_workers *workers, enum condition condition)
{
    struct stat status = {0};
    stat(workers->path, &status);
    bool changed = ns_of(status.st_ctim) != workers->changed_ns;
    workers->changed_ns = ns_of(status.st_ctim);
    if (changed)
        workers->asked = seconds_on(CLOCK_MONOTONIC);
    /* A change within the same tick of the file system's clock would not show. */
    bool is_quiet =
        condition == ALL_ENDED && seconds_on(CLOCK_REALTIME) - (double)status.st_ctime > 5;
    return changed || (!is_quiet && is_time_to_ask(&workers->asked));
}

void follow_workers(struct followed_workers *workers, struct findings *findings)
{
    static const char prefix[] = "statreg: ";

    if (!may_have_changed(workers, findings->status.condition))
        return;
    hold_messages();
    enum condition condition = add_up_workers(workers, findings);
    char *messages = release_messages();
    messages[strcspn(messages, "\n")] = '\0';
    findings_set_condition(findings, condition, *messages ? messages + strlen(prefix) : "");
    free(messages);
}

/* Both snapshots are walked in the order of their keys, so the builder has nothing to sort. */
#include <string.h>
#include <sys/param.h>

#include "base/error.h"
#include "snapshot/builder.h"
#include "snapshot/snapshot.h"

/* A time of 0 is unknown, so it says nothing of how far apart the two are. */
static struct statreg_snapshot_info covering(const struct statreg_snapshot_info *a,
                                             const struct statreg_snapshot_info *b)
{
    __int128_t span = MAX(a->interval_ns, b->interval_ns);
    int64_t end = MAX(a->time_ns, b->time_ns);
    if (a->time_ns && b->time_ns)
        span = end - MIN((__int128_t)a->time_ns - a->interval_ns,
                         (__int128_t)b->time_ns - b->interval_ns);
    return (struct statreg_snapshot_info){
        .time_ns = end,
        .interval_ns = (uint64_t)MIN(span, UINT64_MAX),
        .reset = a->reset && b->reset,
        .ranks = (uint32_t)MIN((uint64_t)a->ranks + b->ranks, UINT32_MAX),
    };
}

static bool is_blank(const statreg_snapshot *snapshot)
{
    return !statreg_snapshot_count(snapshot) && !snapshot->info.time_ns &&
           !snapshot->info.interval_ns;
}

int statreg_snapshot_merge(statreg_snapshot *into, const statreg_snapshot *from)
{
    if (!into || !from)
        return srg_fail(-EFAULT, "a snapshot is NULL");
    if (is_blank(from))
        return 0;
    if (is_blank(into))
        return statreg_snapshot_copy(into, from);
    statreg_builder *builder = statreg_builder_new();
    int error = builder ? 0 : -ENOMEM;
    size_t ours = statreg_snapshot_count(into), theirs = statreg_snapshot_count(from);
    for (size_t i = 0, j = 0; !error && (i < ours || j < theirs);) {
        if (j == theirs ||
            (i < ours && strcmp(into->catalog->keys[i]->text, from->catalog->keys[j]->text) <= 0))
            error = srg_builder_merge_from(builder, into, i++);
        else
            error = srg_builder_merge_from(builder, from, j++);
    }
    if (!error && !(error = statreg_builder_finish(builder, into)))
        into->info = covering(&into->info, &from->info);
    statreg_builder_free(builder);
    return error;
}

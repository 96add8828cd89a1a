/* Adding up a file's snapshots. */
#include <statreg/reader.h>
#include <statreg/registry.h>
#include <string.h>

#include "log.h"

/* The last snapshot is held back, so a file with only one needs no registry and no copy. */
struct total {
    statreg_log *log;
    statreg_snapshot *last, *next;
    struct srg_place last_start;
    bool has_last;
    statreg_registry *earlier; /* the intervals before the last; NULL if there are none */
    uint64_t interval_ns;
};

/* The registry is of no more use, so the stats can be tried one by one to name the culprit. */
static int fail_at_last(const struct total *total, int error)
{
    struct srg_fault fault = {0};
    struct statreg_stat stat;

    srg_fault_say(&fault, "%s", statreg_last_error());
    for (size_t i = 0; error != -ENOMEM && statreg_snapshot_at(total->last, i, &stat) == 0; i++) {
        if (statreg_update_stat(total->earlier, &stat) != 0) {
            srg_fault_within(&fault, "\"%.120s\" does not fit the earlier snapshots", stat.key);
            break;
        }
    }
    error = error == -ENOMEM ? error : error == -ENOSPC ? -EFBIG : -EBADMSG;
    return srg_load_fail(error, total->log->path, &total->last_start, fault.cause);
}

static int add_last(struct total *total)
{
    if (!total->earlier && !(total->earlier = statreg_registry_new()))
        return fail_at_last(total, -ENOMEM);
    int error = statreg_update_interval(total->earlier, total->last);
    if (error)
        return fail_at_last(total, error);
    if (__builtin_add_overflow(total->interval_ns,
                               statreg_snapshot_get_info(total->last)->interval_ns,
                               &total->interval_ns))
        total->interval_ns = UINT64_MAX;
    return 0;
}

static int read_all(struct total *total, statreg_log_visitor *visit, void *context)
{
    statreg_log *log = total->log;
    int error;

    while ((error = statreg_log_next(log, total->next)) == 0) {
        if (statreg_snapshot_get_info(total->last)->reset && (error = add_last(total)))
            return error;
        statreg_snapshot_swap(total->last, total->next);
        total->last_start = log->frame.start;
        total->has_last = true;
        if (visit && (error = visit(context, total->last)))
            return error;
    }
    if (error != -ENODATA)
        return error;
    if (total->has_last)
        return 0;
    return statreg_log_warning(log)
               ? srg_log_refuse_cut(log)
               : srg_load_fail(-ENODATA, log->path, NULL, "the file holds no snapshot");
}

static int finish(struct total *total, statreg_snapshot *out)
{
    struct statreg_snapshot_info info = *statreg_snapshot_get_info(total->last);

    if (!total->earlier) {
        statreg_snapshot_swap(total->last, out);
        return 0;
    }
    int error = add_last(total);
    if (error)
        return error;
    if ((error = statreg_publish(total->earlier, out, 0)))
        return fail_at_last(total, error);
    info.interval_ns = total->interval_ns;
    statreg_snapshot_set_info(out, &info);
    return 0;
}

int statreg_log_total(statreg_log *log, statreg_snapshot *out, statreg_log_visitor *visit,
                      void *context)
{
    if (!log || !out)
        return statreg_fail(-EFAULT, "the log or the snapshot is NULL");
    struct total total = {
        .log = log, .last = statreg_snapshot_new(), .next = statreg_snapshot_new()};
    int error = total.last && total.next ? read_all(&total, visit, context)
                                         : srg_load_fail(-ENOMEM, log->path, NULL, "out of memory");
    statreg_snapshot_free(total.next);
    if (!error)
        error = finish(&total, out);
    statreg_snapshot_free(total.last);
    statreg_registry_free(total.earlier);
    return error;
}

int statreg_load(const char *path, FILE *stream, statreg_snapshot *out, const char **warning)
{
    static _Thread_local char kept[SRG_MESSAGE_SIZE];

    if (warning)
        *warning = NULL;
    statreg_log *log = statreg_log_open(path, stream);
    if (!log)
        return statreg_last_error_code();
    int error = statreg_log_total(log, out, NULL, NULL);
    if (!error && warning && statreg_log_warning(log))
        *warning = memcpy(kept, log->warning, sizeof kept);
    statreg_log_close(log);
    return error;
}

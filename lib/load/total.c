/* Adding up a file's snapshots, over restarts and upgrades of the program that wrote them. */
#include <statreg/registry.h>
#include <string.h>

#include "log.h"

/* The last snapshot is held back, so a file with only one needs no copy. */
struct total {
    statreg_log *log;
    statreg_snapshot *last, *next;
    struct srg_position last_start;
    bool has_last;

    statreg_builder *earlier; /* the snapshots before the last that count; NULL if none do */
    statreg_builder *changed; /* what the last puts in place of some of those stats, or NULL */
    size_t keys;
    uint64_t interval_ns;
};

static const char *unit_in_total(const struct statreg_stat *stat)
{
    return stat->options->unit ? stat->options->unit : "";
}

static int merge_as(statreg_builder *builder, struct statreg_stat stat, const char *unit)
{
    struct statreg_options options = *stat.options;

    options.unit = unit;
    stat.options = &options;
    return statreg_builder_merge_interval(builder, &stat);
}

static int replace(struct total *total, const struct statreg_stat *stat, const char *unit)
{
    if (!total->changed && !(total->changed = statreg_builder_new()))
        return -ENOMEM;
    return merge_as(total->changed, *stat, unit);
}

/* Naming a unit that was left unsaid, or the reverse, does not change what the samples measure. */
static int merge_with_one_unit(struct total *total, const struct statreg_stat *old,
                               const struct statreg_stat *stat)
{
    bool is_new = *unit_in_total(stat);
    const char *unit = unit_in_total(is_new ? stat : old);
    struct statreg_stat merged;

    srg_warn(&total->log->warnings[SRG_WARN_ASSUMED], total->last_start,
             "\"%.120s\" was taken to be in %.60s also where it has no unit", stat->key, unit);
    int error = merge_as(total->earlier, *stat, old->options->unit);
    if (error || !is_new || (error = statreg_builder_find(total->earlier, stat->key, &merged)))
        return error;
    return replace(total, &merged, unit);
}

/* A stat that cannot be added to what its key held before takes the place of that. */
static int add_stat_to_total(struct total *total, const struct statreg_stat *stat)
{
    struct statreg_stat old;
    bool is_known = statreg_builder_find(total->earlier, stat->key, &old) == 0;

    if (!is_known && total->keys++ == STATREG_DEFAULT_KEY_LIMIT)
        return -EFBIG;
    int error = is_known && old.kind == stat->kind && !*unit_in_total(&old) != !*unit_in_total(stat)
                    ? merge_with_one_unit(total, &old, stat)
                    : statreg_builder_merge_interval(total->earlier, stat);
    if (!error || error == -ENOMEM)
        return error;
    srg_warn(&total->log->warnings[SRG_WARN_CHANGED], total->last_start,
             "\"%.120s\" counts only from here, as it does not fit the earlier snapshots: %s",
             stat->key, statreg_last_error());
    return replace(total, stat, stat->options->unit);
}

/* A builder cannot forget a key, so the stats that are not in the way move to the new one. */
static int apply_changes(struct total *total)
{
    statreg_snapshot *old = statreg_snapshot_new();
    int error = old ? statreg_builder_finish(total->earlier, old) : -ENOMEM;
    struct statreg_stat stat;

    for (size_t i = 0; (!error || error == -EEXIST) && statreg_snapshot_at(old, i, &stat) == 0; i++)
        error = statreg_builder_add(total->changed, &stat);
    statreg_snapshot_free(old);
    statreg_builder_free(total->earlier);
    total->earlier = total->changed;
    total->changed = NULL;
    return error == -EEXIST ? 0 : error;
}

static int fail_at_last(const struct total *total, int error)
{
    struct srg_fault fault = {.position = total->last_start};

    if (error == -ENOMEM)
        srg_out_of_memory(&fault);
    else if (error == -EFBIG)
        srg_refuse_as(&fault, error, "the total has more stats than the limit of %zu",
                      STATREG_DEFAULT_KEY_LIMIT);
    else
        srg_refuse(&fault, "%s", statreg_last_error());
    return srg_load_fail(total->log->path, &fault);
}

static int add_last(struct total *total)
{
    int error = total->earlier || (total->earlier = statreg_builder_new()) ? 0 : -ENOMEM;
    struct statreg_stat stat;

    for (size_t i = 0; !error && statreg_snapshot_at(total->last, i, &stat) == 0; i++)
        error = add_stat_to_total(total, &stat);
    if (!error && total->changed)
        error = apply_changes(total);
    if (__builtin_add_overflow(total->interval_ns,
                               statreg_snapshot_get_info(total->last)->interval_ns,
                               &total->interval_ns))
        total->interval_ns = UINT64_MAX;
    return error ? fail_at_last(total, error) : 0;
}

/*
 * A cumulative snapshot is part of the next one, unless that covers another stretch of time. Only a
 * shorter one proves a restart, since the clock can be set.
 */
static bool last_counts(const struct total *total)
{
    const struct statreg_snapshot_info *last = statreg_snapshot_get_info(total->last);
    const struct statreg_snapshot_info *next = statreg_snapshot_get_info(total->next);
    __int128_t gap = (__int128_t)next->time_ns - last->time_ns;

    if (last->reset || !last->interval_ns || !next->interval_ns)
        return last->reset;
    bool is_shorter = next->interval_ns < last->interval_ns;
    if (!last->time_ns || !next->time_ns)
        return is_shorter;
    bool is_apart = gap >= next->interval_ns || -gap >= last->interval_ns;
    if (is_apart && !is_shorter)
        srg_warn(&total->log->warnings[SRG_WARN_RESTART], total->last_start,
                 "this cumulative snapshot was added to the next, as the clock shows a restart");
    else if (!is_apart && is_shorter && gap > 0)
        srg_warn(&total->log->warnings[SRG_WARN_OVERLAP], total->last_start,
                 "this cumulative snapshot was left out, as the next is of a run that overlaps it");
    return is_apart;
}

static int refuse_empty(const statreg_log *log)
{
    struct srg_fault fault = {.position = log->frame.start};

    if (!log->stream)
        return -ENODATA;
    if (log->frame.state == SRG_INSIDE)
        srg_refuse(&fault, "the snapshot that starts here is cut short, after %zu bytes",
                   srg_frame_length(&log->frame));
    else if (log->warnings[SRG_WARN_DAMAGED].count > 0)
        srg_refuse(&fault, "NUL bytes leave no whole snapshot; is the text UTF-16?");
    else
        return srg_load_fail_file(log->path, -ENODATA, "the file holds no snapshot");
    return srg_load_fail(log->path, &fault);
}

static int read_all(struct total *total, statreg_log_visitor *visit, void *context)
{
    int error;

    total->log->source.is_at_end = false;
    while ((error = statreg_log_next(total->log, total->next)) == 0) {
        if (last_counts(total) && (error = add_last(total)))
            return error;
        statreg_snapshot_swap(total->last, total->next);
        total->last_start = total->log->frame.start;
        total->has_last = true;
        if (visit && (error = visit(context, total->last)))
            return error;
    }
    if (error != -ENODATA)
        return error;
    return total->has_last ? 0 : refuse_empty(total->log);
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
    if ((error = statreg_builder_finish(total->earlier, out)))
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
                                         : srg_load_fail_file(log->path, -ENOMEM, "out of memory");
    statreg_snapshot_free(total.next);
    if (!error)
        error = finish(&total, out);
    statreg_snapshot_free(total.last);
    statreg_builder_free(total.earlier);
    statreg_builder_free(total.changed);
    srg_log_spell_warnings(log);
    return error;
}

int statreg_load(const char *path, FILE *stream, statreg_snapshot *out, const char **warning)
{
    if (warning)
        *warning = NULL;
    statreg_log *log = statreg_log_open(path, stream);
    if (!log)
        return statreg_last_error_code();
    int error = statreg_log_total(log, out, NULL, NULL);
    if (!error && warning && statreg_log_warning(log)) {
        struct srg_kept_messages *kept = srg_kept_messages();
        *warning = kept ? memcpy(kept->warning, log->message, sizeof kept->warning)
                        : "out of memory for a warning on the file";
    }
    statreg_log_close(log);
    return error;
}

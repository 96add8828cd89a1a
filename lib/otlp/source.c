#include "source.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include <statreg/combine.h>
#include <statreg/figures.h>

#include "message.h"

/* The user's totals, and the exporter's own counters. */
static int fill_next(struct srg_otlp_source *source)
{
    int error = source->fill(source->context, source->next);
    if (error)
        return srg_otlp_fail(error < 0 ? error : -EIO, "there are no figures to push: %s",
                             statreg_last_error());
    struct statreg_snapshot_info info = *statreg_snapshot_get_info(source->next);
    if (!(error = statreg_reader_publish(source->reader, source->spare, 0)))
        error = statreg_snapshot_merge(source->next, source->spare);
    statreg_snapshot_set_info(source->next, &info);
    return error;
}

/* Takes out of the earlier totals each key that is now defined otherwise, and so starts again. */
static int forget_redefined(statreg_snapshot *earlier, const statreg_snapshot *later)
{
    statreg_builder *trial = statreg_builder_new(), *kept = statreg_builder_new();
    int error = trial && kept ? 0 : -ENOMEM;
    struct statreg_stat then, now;

    for (size_t i = 0; !error && statreg_snapshot_at(earlier, i, &then) == 0; i++) {
        if (statreg_snapshot_find(later, then.key, &now) != 0)
            continue;
        if (!(error = statreg_builder_add(trial, &now)) &&
            !(error = statreg_builder_merge(trial, &then)))
            error = statreg_builder_add(kept, &then);
        if (error == -EPROTOTYPE)
            error = 0;
    }
    if (!error)
        error = statreg_builder_finish(kept, earlier);
    statreg_builder_free(trial);
    statreg_builder_free(kept);
    return error;
}

static int subtract_totals(struct srg_otlp_source *source)
{
    int error = statreg_snapshot_copy(source->spare, source->next);
    if (!error)
        error = statreg_snapshot_subtract(source->next, source->totals);
    if (error == -EPROTOTYPE && !(error = forget_redefined(source->totals, source->next)))
        error = statreg_snapshot_subtract(source->next, source->totals);
    if (!error)
        statreg_snapshot_swap(source->totals, source->spare);
    return error;
}

static int take_next(struct srg_otlp_source *source)
{
    if (!source->fill)
        return statreg_reader_publish(source->reader, source->next,
                                      source->is_delta ? STATREG_RESET : 0);
    int error = fill_next(source);
    return error || !source->is_delta ? error : subtract_totals(source);
}

static int64_t beginning_of(const statreg_snapshot *snapshot, int64_t now_ns)
{
    const struct statreg_snapshot_info *info = statreg_snapshot_get_info(snapshot);
    int64_t end = info->time_ns > 0 ? MIN(info->time_ns, now_ns) : now_ns;
    return info->interval_ns < (uint64_t)end ? end - (int64_t)info->interval_ns : end;
}

/* A value below 0 shows a total that goes both ways, so its fall is no restart. */
static bool carries_on(const struct statreg_stat *now, const struct statreg_stat *then)
{
    return now->kind == then->kind && now->count >= then->count &&
           (statreg_kind_get_info(now->kind)->is_gauge || now->value >= then->value ||
            now->value < 0);
}

/*
 * A total keeps its start for as long as it carries on. One that is new, or fell, began after the
 * last push. So did all of them if the source was restarted.
 */
static int renew_starts(struct srg_otlp_source *source, int64_t now_ns)
{
    int64_t *starts = calloc(statreg_snapshot_count(source->next) + 1, sizeof *starts);
    if (!starts)
        return srg_otlp_no_memory();

    int64_t began = beginning_of(source->next, now_ns);
    bool restarted =
        began >= source->time_ns && statreg_snapshot_get_info(source->next)->interval_ns <
                                        statreg_snapshot_get_info(source->figures)->interval_ns;
    struct statreg_stat now, then;
    for (size_t i = 0, j = 0; statreg_snapshot_at(source->next, i, &now) == 0; i++) {
        int order = 1;
        while (statreg_snapshot_at(source->figures, j, &then) == 0 &&
               (order = strcmp(then.key, now.key)) < 0)
            j++;
        if (restarted || !source->time_ns)
            starts[i] = began;
        else
            starts[i] = order == 0 && carries_on(&now, &then) ? source->starts[j] : source->time_ns;
    }
    free(source->starts);
    source->starts = starts;
    return 0;
}

int srg_otlp_collect(struct srg_otlp_source *source)
{
    int error = take_next(source);
    if (error)
        return error;

    /* Points must follow each other even if the clock is set back. */
    struct timespec clock;
    clock_gettime(CLOCK_REALTIME, &clock);
    int64_t now_ns = MAX(clock.tv_sec * 1000000000 + clock.tv_nsec, source->time_ns + 1);
    if (source->is_delta)
        source->starts[0] = source->time_ns ? source->time_ns : beginning_of(source->next, now_ns);
    else if ((error = renew_starts(source, now_ns)))
        return error;
    source->time_ns = now_ns;
    statreg_snapshot_swap(source->figures, source->next);
    return 0;
}

int srg_otlp_source_open(struct srg_otlp_source *source, statreg_registry *registry,
                         const struct statreg_otlp_options *options, bool is_delta)
{
    static const char *const own[] = {"statreg/otlp/*"};
    struct statreg_reader_options filter = {
        .patterns = options->fill ? own : options->patterns,
        .pattern_count = options->fill ? 1 : options->pattern_count,
        .cumulative = options->fill || !is_delta,
    };

    source->is_delta = is_delta;
    source->fill = options->fill;
    source->context = options->context;
    if (!(source->reader = statreg_reader_new(registry, &filter)))
        return statreg_last_error_code();
    if (!(source->figures = statreg_snapshot_new()) || !(source->totals = statreg_snapshot_new()) ||
        !(source->next = statreg_snapshot_new()) || !(source->spare = statreg_snapshot_new()) ||
        !(source->starts = calloc(1, sizeof *source->starts)))
        return srg_otlp_no_memory();
    /* An earlier exporter may have pushed what the totals hold already. */
    return source->fill && is_delta ? srg_otlp_collect(source) : 0;
}

void srg_otlp_source_close(struct srg_otlp_source *source)
{
    statreg_reader_free(source->reader);
    statreg_snapshot_free(source->figures);
    statreg_snapshot_free(source->totals);
    statreg_snapshot_free(source->next);
    statreg_snapshot_free(source->spare);
    free(source->starts);
}

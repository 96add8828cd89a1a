#include "html/interval.h"

#include <errno.h>
#include <stdlib.h>

#include <statreg/combine.h>
#include <statreg/window.h>

#include "common/figure.h"
#include "common/message.h"

/* Whether both hold totals since one moment. A program that has restarted has a later one. */
static bool is_same_run(const struct statreg_snapshot_info *now,
                        const struct statreg_snapshot_info *before)
{
    if (!before->time_ns || before->reset)
        return false;
    return !now->interval_ns || !before->interval_ns ||
           (now->interval_ns >= before->interval_ns &&
            (__int128_t)now->time_ns - before->time_ns < now->interval_ns);
}

/* Where a subtraction refuses a key that was defined anew, a window starts it again. */
static void subtract_in_window(statreg_snapshot *out, const statreg_snapshot *now,
                               const statreg_snapshot *before)
{
    statreg_window *window = allocated(statreg_window_new(NULL, NULL));
    expect_success(statreg_window_add(window, before));
    expect_success(statreg_window_add(window, now));
    expect_success(statreg_window_read(window, 1, out));
    statreg_window_free(window);
}

static bool has_fallen(const struct statreg_stat *stat, const statreg_snapshot *before,
                       struct statreg_stat *old)
{
    if (is_gauge(stat) || has_samples(stat) || statreg_snapshot_find(before, stat->key, old) ||
        old->kind != stat->kind || units_differ(old, stat) ||
        statreg_stat_decimals(old) != statreg_stat_decimals(stat))
        return false;
    bool fell = stat->value < old->value;
    for (size_t i = 0; i < stat->options->detail_count; i++)
        fell |= (int64_t)statreg_stat_bin(stat, i) < (int64_t)statreg_stat_bin(old, i);
    return fell;
}

static void add_fall(statreg_builder *builder, struct statreg_stat stat,
                     const struct statreg_stat *old)
{
    uint64_t *details = allocated(calloc(stat.options->detail_count + 1, sizeof *details));
    for (size_t i = 0; i < stat.options->detail_count; i++)
        details[i] = statreg_stat_bin(&stat, i) - statreg_stat_bin(old, i);
    stat.value = (int64_t)((uint64_t)stat.value - (uint64_t)old->value);
    stat.bins = details;
    stat.first_bin = 0;
    stat.bin_count = stat.options->detail_count;
    expect_success(statreg_builder_add(builder, &stat));
    free(details);
}

/* A subtraction takes a fall for a restart. Within a run, the counter was lowered or it wrapped. */
static void keep_falls(statreg_snapshot *out, const statreg_snapshot *now,
                       const statreg_snapshot *before)
{
    statreg_builder *builder = NULL;
    struct statreg_stat stat, old;
    for (size_t i = 0; statreg_snapshot_at(now, i, &stat) == 0; i++) {
        if (!has_fallen(&stat, before, &old))
            continue;
        builder = builder ? builder : allocated(statreg_builder_new());
        add_fall(builder, stat, &old);
    }
    if (!builder)
        return;
    for (size_t i = 0; statreg_snapshot_at(out, i, &stat) == 0; i++) {
        int error = statreg_builder_add(builder, &stat);
        expect_success(error == -EEXIST ? 0 : error);
    }
    expect_success(statreg_builder_finish(builder, out));
    statreg_builder_free(builder);
}

void find_interval(statreg_snapshot *out, const statreg_snapshot *now,
                   const statreg_snapshot *before)
{
    struct statreg_snapshot_info info = *statreg_snapshot_get_info(now);
    const struct statreg_snapshot_info *old = statreg_snapshot_get_info(before);
    expect_success(statreg_snapshot_copy(out, now));
    if (!is_same_run(&info, old))
        return;
    if (statreg_snapshot_subtract(out, before) != 0)
        subtract_in_window(out, now, before);
    keep_falls(out, now, before);
    if (info.interval_ns && old->interval_ns)
        info.interval_ns -= old->interval_ns;
    else if (info.time_ns > old->time_ns)
        info.interval_ns = (uint64_t)info.time_ns - (uint64_t)old->time_ns;
    statreg_snapshot_set_info(out, &info);
}

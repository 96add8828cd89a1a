/*
 * A window takes intervals that follow each other, but those of several writers overlap. So they
 * are gathered into periods: one is complete once it has an interval that lies wholly after the
 * period before. Writers that keep the same pace then have one interval each in every period.
 */
#include "top/recent.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include <statreg/window.h>

#include "common/figure.h"
#include "common/message.h"

enum {
    JITTERS_PER_INTERVAL = 50 /* times that differ by less than one count as the same */
};

const char *const window_names[WINDOWS] = {"1s", "10s", "1m", "5m", "all"};
static const uint64_t window_ms[WHOLE_RUN] = {1000, 10000, 60000, 300000};

struct recent {
    statreg_window *window;
    struct past past;
    bool has_period;
    __int128_t last_end_ns; /* of the last period */

    /* The period that is being gathered. */
    statreg_builder *gathered;
    __int128_t start_ns, end_ns;
    bool is_open, is_complete;
};

static void start_window(struct recent *recent)
{
    statreg_window_free(recent->window);
    recent->window = allocated(statreg_window_new(
        NULL, &(struct statreg_window_options){.length_ms = window_ms[WHOLE_RUN - 1]}));
    recent->has_period = false;
}

struct recent *recent_new(void)
{
    struct recent *recent = allocated(calloc(1, sizeof *recent));
    recent->gathered = allocated(statreg_builder_new());
    start_window(recent);
    return recent;
}

void recent_free(struct recent *recent)
{
    statreg_window_free(recent->window);
    statreg_builder_free(recent->gathered);
    past_clear(&recent->past);
    free(recent);
}

struct statreg_stat idle_stat(const struct statreg_stat *stat)
{
    return (struct statreg_stat){.key = stat->key,
                                 .name = stat->name,
                                 .kind = stat->kind,
                                 .options = stat->options,
                                 .value = is_gauge(stat) ? stat->value : 0,
                                 .real = stat->real};
}

/* Whether both hold totals since one moment. A program that has restarted has a later one. */
static bool totals_go_on(const struct statreg_snapshot_info *now,
                         const struct statreg_snapshot_info *before)
{
    double passed = (double)((__int128_t)now->time_ns - before->time_ns) / 1e9;
    double grown = (double)((__int128_t)now->interval_ns - before->interval_ns) / 1e9;
    return grown > 0 && passed < 2 * grown && fabs(passed - grown) < 0.05 + grown / 1000;
}

/* A subtraction takes a total that fell for a restart, but within one run the program lowered it.
 */
static void gather_difference(statreg_builder *gathered, struct statreg_stat now,
                              const struct statreg_stat *old)
{
    size_t count = now.options->detail_count;
    uint64_t *details = count ? allocated(calloc(count, sizeof *details)) : NULL;
    for (size_t i = 0; i < count; i++)
        details[i] = statreg_stat_bin(&now, i) - statreg_stat_bin(old, i);
    now.value = (int64_t)((uint64_t)now.value - (uint64_t)old->value);
    now.bins = details;
    now.first_bin = 0;
    now.bin_count = count;
    statreg_builder_merge(gathered, &now);
    free(details);
}

/* As in a directory's total, a stat is left out if an earlier writer has its key otherwise. */
static void gather_all(statreg_builder *gathered, const statreg_snapshot *snapshot)
{
    struct statreg_stat stat;
    for (size_t i = 0; statreg_snapshot_at(snapshot, i, &stat) == 0; i++)
        statreg_builder_merge(gathered, &stat);
}

/* False if a key has been defined anew, so that the two cannot be compared. */
static bool gather_increase(statreg_builder *gathered, const statreg_snapshot *snapshot,
                            const statreg_snapshot *before)
{
    statreg_snapshot *increase = allocated(statreg_snapshot_new());
    expect_success(statreg_snapshot_copy(increase, snapshot));
    bool fits = statreg_snapshot_subtract(increase, before) == 0;

    struct statreg_stat stat, now, old;
    for (size_t i = 0; fits && statreg_snapshot_at(increase, i, &stat) == 0; i++) {
        if (!is_gauge(&stat) && !has_samples(&stat) &&
            statreg_snapshot_find(before, stat.key, &old) == 0 &&
            statreg_snapshot_at(snapshot, i, &now) == 0)
            gather_difference(gathered, now, &old);
        else
            statreg_builder_merge(gathered, &stat);
    }
    statreg_snapshot_free(increase);
    return fits;
}

static void extend_period(struct recent *recent, __int128_t start_ns, __int128_t end_ns)
{
    __int128_t jitter_ns = (end_ns - start_ns) / JITTERS_PER_INTERVAL;
    recent->start_ns = recent->is_open ? MIN(recent->start_ns, start_ns) : start_ns;
    recent->end_ns = recent->is_open ? MAX(recent->end_ns, end_ns) : end_ns;
    recent->is_open = true;
    recent->is_complete |=
        end_ns > start_ns && (!recent->has_period || start_ns + jitter_ns >= recent->last_end_ns);
}

double recent_gather(struct recent *recent, const statreg_snapshot *snapshot,
                     const statreg_snapshot *before, bool is_one_run)
{
    const struct statreg_snapshot_info *now = statreg_snapshot_get_info(snapshot);
    const struct statreg_snapshot_info *old = statreg_snapshot_get_info(before);
    bool had_totals = old->time_ns && !old->reset;
    if (!now->time_ns || (!now->interval_ns && !now->reset) ||
        (now->time_ns == old->time_ns && now->interval_ns == old->interval_ns && !now->reset))
        return 0;

    if (had_totals && (is_one_run || totals_go_on(now, old))) {
        if (gather_increase(recent->gathered, snapshot, before)) {
            extend_period(recent, old->time_ns, MAX(now->time_ns, old->time_ns));
            return fmax((double)((__int128_t)now->interval_ns - old->interval_ns) / 1e9, 0);
        }
        if (is_one_run)
            return 0;
    }
    /* New totals that reach back into the window's time cannot be divided, so they replace it. */
    __int128_t start_ns = (__int128_t)now->time_ns - now->interval_ns;
    if (had_totals && start_ns < old->time_ns)
        start_window(recent);
    gather_all(recent->gathered, snapshot);
    extend_period(recent, start_ns, now->time_ns);
    return now->reset ? (double)now->interval_ns / 1e9 : 0;
}

static void add_to_window(struct recent *recent, statreg_snapshot *interval, __int128_t start_ns,
                          __int128_t end_ns)
{
    statreg_snapshot_set_info(interval, &(struct statreg_snapshot_info){
                                            .time_ns = (int64_t)end_ns,
                                            .interval_ns = (uint64_t)(end_ns - start_ns),
                                            .reset = true,
                                        });
    expect_success(statreg_window_add(recent->window, interval));
}

static void end_period(struct recent *recent, const statreg_snapshot *levels)
{
    statreg_snapshot *interval = allocated(statreg_snapshot_new());
    __int128_t last_ns = recent->has_period ? recent->last_end_ns : recent->start_ns;
    __int128_t start_ns = MAX(recent->start_ns, last_ns), end_ns = MAX(recent->end_ns, last_ns);
    /* Time in which nothing was written still ages what came before it. */
    if (start_ns - last_ns > (end_ns - start_ns) / JITTERS_PER_INTERVAL)
        add_to_window(recent, interval, last_ns, start_ns);

    struct statreg_stat stat;
    for (size_t i = 0; statreg_snapshot_at(levels, i, &stat) == 0; i++) {
        struct statreg_stat level = idle_stat(&stat);
        if (is_gauge(&stat))
            statreg_builder_merge(recent->gathered, &level);
    }
    expect_success(statreg_builder_finish(recent->gathered, interval));
    add_to_window(recent, interval, start_ns, end_ns);
    if (recent->is_complete && end_ns > start_ns)
        past_add(&recent->past, interval);
    statreg_snapshot_free(interval);

    recent->last_end_ns = end_ns;
    recent->has_period = true;
    recent->is_open = recent->is_complete = false;
}

void recent_advance(struct recent *recent, const statreg_snapshot *levels)
{
    if (recent->is_complete)
        end_period(recent, levels);
}

bool recent_flush(struct recent *recent, const statreg_snapshot *levels)
{
    bool was_open = recent->is_open;
    if (was_open)
        end_period(recent, levels);
    return was_open;
}

struct moment *moment_new(const struct recent *recent, const statreg_snapshot *total,
                          const struct filter *filter)
{
    struct moment *moment = allocated(calloc(1, sizeof *moment));
    for (enum window window = 0; window < WINDOWS; window++) {
        statreg_snapshot *out = moment->windows[window] = allocated(statreg_snapshot_new());
        expect_success(window == WHOLE_RUN
                           ? statreg_snapshot_copy(out, total)
                           : statreg_window_read(recent->window, window_ms[window], out));
    }
    filter_snapshot(filter, moment->windows[WHOLE_RUN]);
    moment->past = past_copy(&recent->past);
    return moment;
}

void moment_free(struct moment *moment)
{
    if (!moment)
        return;
    for (enum window window = 0; window < WINDOWS; window++)
        statreg_snapshot_free(moment->windows[window]);
    past_clear(&moment->past);
    free(moment);
}

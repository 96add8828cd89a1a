#include "recent.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include <statreg/snapshot.h>

#include "clients.h"

enum {
    DEFAULT_KEPT_MS = 5 * 60 * 1000,
    INTEREST_LASTS_MS = 3600 * 1000,
    SHORTEST_PAUSE_MS = 1000,
    LONGEST_PAUSE_MS = 10000,
    AGE_PER_PAUSE = 30,
    /* Many keys make the pauses longer still. */
    PAUSE_PER_WORK = 200,
    PAUSE_PER_WORK_IF_ASKED = 20,
    NS_PER_MS = 1000000,
};

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static statreg_reader *new_reader(const struct srg_recent *recent)
{
    return statreg_reader_new(recent->registry, &(struct statreg_reader_options){
                                                    .patterns = (const char **)recent->patterns,
                                                    .pattern_count = recent->pattern_count});
}

static void drop_window(struct srg_recent *recent)
{
    /* A child that is forked meanwhile frees the reader that it finds. */
    statreg_reader_free(__atomic_exchange_n(&recent->reader, NULL, __ATOMIC_RELAXED));
    statreg_window_free(recent->window);
    recent->window = NULL;
    recent->origin_ns = 0;
}

/* Makes, drops or resizes the window, as it is now wanted. */
static int fit_window(struct srg_recent *recent)
{
    uint64_t kept_ms = __atomic_load_n(&recent->kept_ms, __ATOMIC_RELAXED);
    uint64_t length_ms = MAX(kept_ms, recent->asked_ms);
    if (!length_ms) {
        drop_window(recent);
        return 0;
    }
    if ((!recent->window && !(recent->window = statreg_window_new(NULL, NULL))) ||
        (recent->registry && !recent->reader && !(recent->reader = new_reader(recent))))
        return statreg_last_error_code();
    return statreg_window_set_length(recent->window, length_ms);
}

int srg_recent_open(struct srg_recent *recent, statreg_registry *registry,
                    const struct statreg_http_options *options)
{
    *recent = (struct srg_recent){
        .registry = registry,
        .fill = options->fill,
        .context = options->context,
        .kept_ms = registry ? DEFAULT_KEPT_MS : 0,
        .began_ms = srg_http_now_ms(),
    };
    recent->tick_at_ms = registry ? recent->began_ms + SHORTEST_PAUSE_MS : 0;
    if (!(recent->patterns = calloc(options->pattern_count + 1, sizeof *recent->patterns)))
        return statreg_fail(-ENOMEM, "out of memory");
    for (size_t i = 0; i < options->pattern_count; i++)
        if (!(recent->patterns[recent->pattern_count++] = strdup(options->patterns[i])))
            return statreg_fail(-ENOMEM, "out of memory");
    return fit_window(recent);
}

void srg_recent_close(struct srg_recent *recent)
{
    drop_window(recent);
    for (size_t i = 0; i < recent->pattern_count; i++)
        free(recent->patterns[i]);
    free(recent->patterns);
}

/* The times of a callback's totals may stand still or jump, as workers come and go. */
static void use_own_times(struct srg_recent *recent, statreg_snapshot *totals)
{
    struct statreg_snapshot_info info = *statreg_snapshot_get_info(totals);
    uint64_t now_ns = read_clock(CLOCK_MONOTONIC), wall_ns = read_clock(CLOCK_REALTIME);
    if (!recent->origin_ns) {
        bool is_past = info.time_ns > 0 && (uint64_t)info.time_ns < wall_ns;
        recent->origin_ns =
            now_ns - info.interval_ns - (is_past ? wall_ns - (uint64_t)info.time_ns : 0);
    }
    info.time_ns = (int64_t)wall_ns;
    info.interval_ns = now_ns - recent->origin_ns;
    statreg_snapshot_set_info(totals, &info);
}

static int tick(struct srg_recent *recent, statreg_snapshot *scratch, unsigned flags)
{
    statreg_fail(0, "the snapshot could not be filled");
    int error = recent->reader
                    ? statreg_reader_publish(recent->reader, scratch, STATREG_RESET | flags)
                    : recent->fill(recent->context, scratch);
    if (error)
        return error;
    if (!recent->reader && statreg_snapshot_get_info(scratch)->reset) {
        /* More calls would take counts away from other clients. */
        __atomic_store_n(&recent->kept_ms, 0, __ATOMIC_RELAXED);
        recent->asked_ms = 0;
        return statreg_fail(-ENOTSUP, "a window needs totals, but the fill callback resets");
    }
    if (!recent->reader)
        use_own_times(recent, scratch);
    return statreg_window_add(recent->window, scratch);
}

void srg_recent_keep_up(struct srg_recent *recent)
{
    int64_t now_ms = srg_http_now_ms();
    if (now_ms < recent->tick_at_ms)
        return;
    if (now_ms - recent->asked_at_ms > INTEREST_LASTS_MS + (int64_t)recent->asked_ms)
        recent->asked_ms = 0;
    int error = fit_window(recent);
    if (!error && !recent->window)
        return;

    /* After a failure, the next interval is longer. */
    uint64_t work_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
    statreg_snapshot *scratch = error ? NULL : statreg_snapshot_new();
    if (scratch)
        tick(recent, scratch, STATREG_SKIP_GAUGE_CALLBACKS);
    statreg_snapshot_free(scratch);
    work_ns = read_clock(CLOCK_THREAD_CPUTIME_ID) - work_ns;

    int64_t for_work_ms =
        (int64_t)(work_ns * (recent->asked_ms ? PAUSE_PER_WORK_IF_ASKED : PAUSE_PER_WORK) /
                  NS_PER_MS);
    int64_t for_age_ms =
        recent->asked_ms ? 0 : MIN((now_ms - recent->began_ms) / AGE_PER_PAUSE, LONGEST_PAUSE_MS);
    recent->tick_at_ms = now_ms + MAX(SHORTEST_PAUSE_MS, MAX(for_work_ms, for_age_ms));
}

/* The scrapers' reader would be done with released keys that they have not seen. */
static int read_totals(const struct srg_recent *recent, statreg_snapshot *totals)
{
    statreg_reader *reader = new_reader(recent);
    int error = reader ? statreg_reader_publish(reader, totals, STATREG_SKIP_GAUGE_CALLBACKS)
                       : statreg_last_error_code();
    statreg_reader_free(reader);
    return error;
}

int srg_recent_read(struct srg_recent *recent, uint64_t ms, statreg_snapshot *out,
                    statreg_snapshot *totals)
{
    recent->asked_ms = MAX(recent->asked_ms, ms);
    recent->asked_at_ms = srg_http_now_ms();
    recent->tick_at_ms = recent->asked_at_ms + SHORTEST_PAUSE_MS;
    int error = fit_window(recent);
    if (!error)
        error = tick(recent, totals ? totals : out, 0);
    if (!error && totals && recent->registry)
        error = read_totals(recent, totals);
    return error ? error : statreg_window_read(recent->window, ms, out);
}

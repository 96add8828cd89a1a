/*
 * A window's `lock` guards its figures and is held across a fork, so a child's copy is whole. A
 * publish runs users' callbacks, so it holds only `ticking`, which keeps the intervals in order.
 */
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

#include <statreg/reader.h>
#include <statreg/window.h>

#include "base/error.h"
#include "base/reserved.h"
#include "base/time_units.h"
#include "os/fork.h"
#include "reporter/digest.h"
#include "snapshot/builder.h"
#include "snapshot/snapshot.h"

enum {
    DEFAULT_LENGTH_MS = 60000,
    /* So the number of intervals grows with the logarithm of the number of ticks. */
    AGE_PER_JOINED_LENGTH = 30,
};

struct interval {
    struct interval *older;
    uint64_t length_ns;
    struct srg_digest changes;
};

struct statreg_window {
    statreg_window *next;
    statreg_reader *reader; /* NULL if it is fed */
    pthread_mutex_t ticking, lock;
    uint64_t length_ms;

    struct interval *newest;
    struct srg_digest levels;          /* at the end of the newest interval, */
    struct statreg_snapshot_info info; /* as is this */

    /* The totals last added; or, with a reader, an interval that there was no memory to keep. */
    statreg_snapshot held;
    bool is_holding;
};

static pthread_mutex_t windows_lock = PTHREAD_MUTEX_INITIALIZER;
static statreg_window *windows;

static void init_ticking(statreg_window *window)
{
    pthread_mutexattr_t checked;
    pthread_mutexattr_init(&checked);
    pthread_mutexattr_settype(&checked, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutex_init(&window->ticking, &checked);
    pthread_mutexattr_destroy(&checked);
}

static void lock_all(void)
{
    pthread_mutex_lock(&windows_lock);
    for (statreg_window *window = windows; window; window = window->next)
        pthread_mutex_lock(&window->lock);
}

static void unlock_all(void)
{
    for (statreg_window *window = windows; window; window = window->next)
        pthread_mutex_unlock(&window->lock);
    pthread_mutex_unlock(&windows_lock);
}

static void windows_in_child(void)
{
    for (statreg_window *window = windows; window; window = window->next)
        init_ticking(window);
    unlock_all();
}

__attribute__((constructor(101))) static void watch_forks_for_windows(void)
{
    static const struct srg_fork_hooks hooks = {lock_all, unlock_all, windows_in_child};
    srg_on_fork(SRG_FORK_WINDOWS, &hooks);
}

static int no_window(void)
{
    return srg_fail(-EFAULT, "the window or the snapshot is NULL");
}

static void forget_from(struct interval **link)
{
    for (struct interval *interval; (interval = *link); free(interval)) {
        *link = interval->older;
        srg_digest_clear(&interval->changes);
    }
}

/* The link to the first interval that lies mostly before the last `ms`, and is not the newest. */
static struct interval **reach(statreg_window *window, uint64_t ms)
{
    struct interval **link = &window->newest;
    for (__uint128_t age_ns = 0; *link; age_ns += (*link)->length_ns, link = &(*link)->older)
        if (age_ns && age_ns + (*link)->length_ns / 2 >= (__uint128_t)ms * NS_PER_MS)
            break;
    return link;
}

/* Adds up the intervals from `first` to just before `end`, and gives `out` their length. */
static int add_up(const struct srg_digest *levels, const struct interval *first,
                  const struct interval *end, statreg_snapshot *out)
{
    statreg_builder *builder = statreg_builder_new();
    int error = builder ? srg_digest_add_to(levels, builder) : -ENOMEM;
    __uint128_t length_ns = 0;
    for (; !error && first != end; first = first->older) {
        error = srg_digest_add_to(&first->changes, builder);
        length_ns += first->length_ns;
    }
    if (!error && !(error = statreg_builder_finish(builder, out)))
        out->info.interval_ns = (uint64_t)MIN(length_ns, UINT64_MAX);
    statreg_builder_free(builder);
    return error;
}

/* Without memory the two stay apart, which loses nothing. */
static void join_with_older(struct interval *interval)
{
    struct interval *older = interval->older;
    statreg_snapshot both = {0};
    struct srg_digest changes = {0};
    if (add_up(&(struct srg_digest){0}, interval, older->older, &both) == 0 &&
        srg_digest_make(&changes, &both, SRG_CHANGES) == 0) {
        srg_digest_clear(&interval->changes);
        *interval = (struct interval){older->older, both.info.interval_ns, changes};
        older->older = NULL;
        forget_from(&older);
    }
    srg_snapshot_clear(&both);
}

static void thin_out(statreg_window *window)
{
    SRG_KEEP_ERRORS;
    forget_from(reach(window, window->length_ms));
    __uint128_t age_ns = 0;
    for (struct interval *each = window->newest; each && each->older; each = each->older) {
        if ((__uint128_t)each->length_ns + each->older->length_ns <= age_ns / AGE_PER_JOINED_LENGTH)
            join_with_older(each);
        age_ns += each->length_ns;
    }
}

static int append_to_window(statreg_window *window, const statreg_snapshot *snapshot,
                            bool has_counts)
{
    struct interval *interval = calloc(1, sizeof *interval);
    struct srg_digest levels = {0};
    int error = interval ? 0 : srg_no_memory();
    if (!error && has_counts)
        error = srg_digest_make(&interval->changes, snapshot, SRG_CHANGES);
    if (error || (error = srg_digest_make(&levels, snapshot, SRG_LEVELS))) {
        forget_from(&interval);
        return error;
    }
    interval->length_ns = snapshot->info.interval_ns;
    interval->older = window->newest;
    window->newest = interval;
    srg_digest_clear(&window->levels);
    window->levels = levels;
    window->info = snapshot->info;
    thin_out(window);
    return 0;
}

/* Holds on to `fresh` if it cannot be appended. With NULL it tries again what is held. */
static int keep_in_window(statreg_window *window, statreg_snapshot *fresh)
{
    pthread_mutex_lock(&window->lock);
    if (fresh)
        statreg_snapshot_swap(&window->held, fresh);
    int error = fresh || window->is_holding ? append_to_window(window, &window->held, true) : 0;
    window->is_holding = error != 0;
    if (!error)
        srg_snapshot_clear(&window->held);
    pthread_mutex_unlock(&window->lock);
    return error;
}

int statreg_window_tick(statreg_window *window)
{
    if (!window)
        return no_window();
    if (!window->reader)
        return srg_fail(-EINVAL, "a window without a registry is not ticked, but given snapshots");
    if (pthread_mutex_lock(&window->ticking) != 0)
        return srg_fail(-EDEADLK, "a window cannot be ticked from a callback that its tick runs");
    statreg_snapshot fresh = {0};
    int cancel_state, error = keep_in_window(window, NULL);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (!error && !(error = statreg_reader_publish(window->reader, &fresh, STATREG_RESET)))
        error = keep_in_window(window, &fresh);
    pthread_mutex_unlock(&window->ticking);
    srg_snapshot_clear(&fresh);
    pthread_setcancelstate(cancel_state, NULL);
    return error;
}

/* Subtracts those stats of `earlier` that `later` defines in the same way. */
static int subtract_alike(statreg_snapshot *later, const statreg_snapshot *earlier)
{
    statreg_builder *builder = statreg_builder_new();
    statreg_snapshot alike = {.info = earlier->info};
    int error = builder ? 0 : -ENOMEM;
    for (size_t i = 0; !error && i < statreg_snapshot_count(earlier); i++) {
        const struct srg_key *key = earlier->catalog->keys[i];
        struct statreg_stat stat;
        if (statreg_snapshot_find(later, key->text, &stat) == 0 &&
            srg_key_check_match(key, srg_key_kept(key), &stat) == 0)
            error = srg_builder_merge_from(builder, earlier, i);
    }
    if (!error && !(error = statreg_builder_finish(builder, &alike)))
        error = statreg_snapshot_subtract(later, &alike);
    srg_snapshot_clear(&alike);
    statreg_builder_free(builder);
    return error;
}

static int append_increase(statreg_window *window, const statreg_snapshot *snapshot)
{
    if (!window->is_holding)
        return append_to_window(window, snapshot,
                                snapshot->info.reset || snapshot->info.interval_ns);
    statreg_snapshot increase = {0};
    int error = statreg_snapshot_copy(&increase, snapshot);
    if (!error && (error = statreg_snapshot_subtract(&increase, &window->held)) && error != -ENOMEM)
        error = subtract_alike(&increase, &window->held);
    if (!error)
        error = append_to_window(window, &increase, true);
    srg_snapshot_clear(&increase);
    return error;
}

int statreg_window_add(statreg_window *window, const statreg_snapshot *snapshot)
{
    if (!window || !snapshot)
        return no_window();
    if (window->reader)
        return srg_fail(-EINVAL, "a window of a registry is not given snapshots, but ticked");
    statreg_snapshot totals = {0};
    int error = snapshot->info.reset ? 0 : statreg_snapshot_copy(&totals, snapshot);
    pthread_mutex_lock(&window->lock);
    if (!error && !(error = append_increase(window, snapshot))) {
        statreg_snapshot_swap(&window->held, &totals);
        window->is_holding = !snapshot->info.reset;
    }
    pthread_mutex_unlock(&window->lock);
    srg_snapshot_clear(&totals);
    return error;
}

static int take_report(void *context, const statreg_snapshot *snapshot)
{
    statreg_window *window = context;
    return window->reader ? statreg_window_tick(window) : statreg_window_add(window, snapshot);
}

struct statreg_sink statreg_window_sink(statreg_window *window)
{
    return (struct statreg_sink){
        .type = STATREG_SINK_CALLBACK, .callback = window ? take_report : NULL, .context = window};
}

int statreg_window_read(statreg_window *window, uint64_t last_ms, statreg_snapshot *out)
{
    if (!window || !out)
        return no_window();
    pthread_mutex_lock(&window->lock);
    const struct interval *end = *reach(window, last_ms ? last_ms : window->length_ms);
    int error = last_ms > window->length_ms
                    ? srg_fail(-ERANGE, "the time asked for is longer than the window")
                    : add_up(&window->levels, window->newest, end, out);
    if (!error)
        out->info = (struct statreg_snapshot_info){.time_ns = window->info.time_ns,
                                                   .interval_ns = out->info.interval_ns,
                                                   .ranks = window->info.ranks};
    pthread_mutex_unlock(&window->lock);
    return error;
}

int statreg_window_set_length(statreg_window *window, uint64_t length_ms)
{
    if (!window)
        return no_window();
    pthread_mutex_lock(&window->lock);
    window->length_ms = length_ms ? length_ms : DEFAULT_LENGTH_MS;
    pthread_mutex_unlock(&window->lock);
    return 0;
}

static int open_window_reader(statreg_window *window, statreg_registry *registry,
                              const struct statreg_window_options *options)
{
    if (SRG_HAS_RESERVED(options))
        return srg_unknown_option();
    if (!registry)
        return options->pattern_count ? srg_fail(-EINVAL, "patterns need a registry") : 0;
    window->reader = statreg_reader_new(
        registry, &(struct statreg_reader_options){.patterns = options->patterns,
                                                   .pattern_count = options->pattern_count});
    return window->reader ? 0 : statreg_last_error_code();
}

statreg_window *statreg_window_new(statreg_registry *registry,
                                   const struct statreg_window_options *options)
{
    static const struct statreg_window_options defaults;
    if (!options)
        options = &defaults;
    statreg_window *window = calloc(1, sizeof *window);
    if ((window ? open_window_reader(window, registry, options) : srg_no_memory()) != 0) {
        free(window);
        return NULL;
    }
    init_ticking(window);
    pthread_mutex_init(&window->lock, NULL);
    statreg_window_set_length(window, options->length_ms);

    watch_forks_for_windows();
    pthread_mutex_lock(&windows_lock);
    window->next = windows;
    windows = window;
    pthread_mutex_unlock(&windows_lock);
    return window;
}

void statreg_window_free(statreg_window *window)
{
    if (!window)
        return;
    pthread_mutex_lock(&windows_lock);
    statreg_window **link = &windows;
    while (*link != window)
        link = &(*link)->next;
    *link = window->next;
    pthread_mutex_unlock(&windows_lock);

    statreg_reader_free(window->reader);
    forget_from(&window->newest);
    srg_digest_clear(&window->levels);
    srg_snapshot_clear(&window->held);
    pthread_mutex_destroy(&window->ticking);
    pthread_mutex_destroy(&window->lock);
    free(window);
}

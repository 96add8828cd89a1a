/*
 * Windows: the figures of the last seconds or minutes. A window has no thread, adds nothing to an
 * update and disturbs no other reader. Each tick ends an interval, and a read adds up whole
 * intervals.
 *
 * An interval keeps only the stats that changed in it. Intervals are joined as they age, so an hour
 * of ticks a second apart is about 250 of them. Joining loses no count and no extreme.
 *
 * Every call but the free is thread-safe, may allocate and may wait for another call on the window.
 * None is async-signal-safe. A forked child may go on using its copy.
 */
#ifndef STATREG_WINDOW_H
#define STATREG_WINDOW_H

#include <statreg/reporter.h>

STATREG_BEGIN_

/* A store of recent intervals, which adds them up to a snapshot of the last seconds or minutes. */
typedef struct statreg_window statreg_window;

/* The options of statreg_window_new. Every member is optional. */
struct statreg_window_options {
    uint64_t length_ms STATREG_OPTIONAL_; /* how far back a read can reach; 0 means a minute */

    /* Which keys to keep, as in statreg_reader_options. */
    const char *const *patterns STATREG_OPTIONAL_;
    size_t pattern_count STATREG_OPTIONAL_;

    uint64_t reserved[4] STATREG_OPTIONAL_;
};

/*
 * Make and free a window. It has a reader of its own, so free it before the registry. `options` may
 * be NULL.
 *
 * With `registry` NULL, the window takes snapshots from statreg_window_add instead, such as those
 * of a log or of another process. It then takes no patterns.
 */
STATREG_API statreg_window *statreg_window_new(statreg_registry *registry,
                                               const struct statreg_window_options *options);
STATREG_API void statreg_window_free(statreg_window *window);

/* Changes how far back a read can reach. What the window has forgotten does not come back. */
STATREG_API int statreg_window_set_length(statreg_window *window, uint64_t length_ms);

/*
 * Ends a window's interval, with a publish. The first interval began with the registry, so a window
 * that is made late at first covers more time than a read asks for.
 *
 * A failure loses no count. It gives -EINVAL for a window without a registry, and -EDEADLK from a
 * callback that its tick runs.
 */
STATREG_API int statreg_window_tick(statreg_window *window);

/*
 * Gives a window without a registry the next snapshot of one source, which ends an interval. A
 * failure changes nothing.
 *
 * The snapshots may hold intervals or totals. Earlier totals are taken away as by
 * statreg_snapshot_subtract. Totals do not say when their extremes came, so the window may know
 * only a bound. First totals that cover no time are only a starting point. A key that is defined
 * anew starts again.
 */
STATREG_API int statreg_window_add(statreg_window *window, const statreg_snapshot *snapshot);

#ifdef __clang__ /* In C++ the members' defaults draw this warning, but leave the ABI as in C. */
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
#endif

/*
 * Gives a sink through which a reporter ticks the window. If the window has no registry, the sink
 * adds the reporter's intervals to it instead.
 */
STATREG_API struct statreg_sink statreg_window_sink(statreg_window *window);
#ifdef __clang__
#pragma clang diagnostic pop
#endif

/*
 * Replaces `out` with the figures of the last `last_ms`. 0 asks for the window's length, and more
 * than that gives -ERANGE.
 *
 * It adds up the latest intervals: as many as come nearest to `last_ms`, and at least one. So for a
 * rate, divide by the time in the snapshot's info, and not by the time that you asked for. The info
 * also says when the last interval ended. Old intervals are joined, but never to more than a
 * thirtieth of their age.
 *
 * Gauges have their last values, and idle keys have zero counts. A key that is gone stays while the
 * intervals hold counts of it. If it comes back as another kind, the window shows the new one.
 * Before the first interval the snapshot is empty.
 */
STATREG_API int statreg_window_read(statreg_window *window, uint64_t last_ms,
                                    statreg_snapshot *out);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/window.h>
#endif

#endif

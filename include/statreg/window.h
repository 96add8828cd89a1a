/*
 * A window keeps recent intervals, and adds them up to a snapshot of the last seconds or minutes.
 * It has no thread and adds nothing to an update. An interval keeps only the stats that changed.
 *
 * Every call but the free is thread-safe, may allocate and may wait for another call on the window.
 * None is async-signal-safe. A forked child may go on using its copy.
 */
#ifndef STATREG_WINDOW_H
#define STATREG_WINDOW_H

#include <statreg/reporter.h>

STATREG_BEGIN_

typedef struct statreg_window statreg_window;

struct statreg_window_options {
    uint64_t length_ms STATREG_OPTIONAL_; /* how far back a read can reach; 0 means a minute */

    /* Which keys to keep, as in statreg_reader_options. */
    const char *const *patterns STATREG_OPTIONAL_;
    size_t pattern_count STATREG_OPTIONAL_;

    uint64_t reserved[4] STATREG_OPTIONAL_;
};

/*
 * The window has a reader of its own; free it before the registry. With `registry` NULL it is fed
 * by statreg_window_add instead, and takes no patterns. `options` may be NULL.
 */
STATREG_API statreg_window *statreg_window_new(statreg_registry *registry,
                                               const struct statreg_window_options *options);
STATREG_API void statreg_window_free(statreg_window *window);

/* Changes `length_ms`. What the window has forgotten does not come back. */
STATREG_API int statreg_window_set_length(statreg_window *window, uint64_t length_ms);

/*
 * Publishes, and so ends an interval; the first began with the registry. A failure loses no count.
 * -EINVAL for a window without a registry, and -EDEADLK from a callback that its tick runs.
 */
STATREG_API int statreg_window_tick(statreg_window *window);

/*
 * Ends an interval of a window without a registry, with the next snapshot of one source. If the one
 * before held totals, it is taken away as by statreg_snapshot_subtract, so extremes may be unknown.
 * A key that is defined anew starts again. First totals that cover no time are only a starting
 * point. A failure changes nothing.
 */
STATREG_API int statreg_window_add(statreg_window *window, const statreg_snapshot *snapshot);

#ifdef __clang__ /* In C++ the members' defaults draw this warning, but leave the ABI as in C. */
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
#endif
/* A sink that ticks the window or, if that has no registry, adds the reporter's intervals to it. */
STATREG_API struct statreg_sink statreg_window_sink(statreg_window *window);
#ifdef __clang__
#pragma clang diagnostic pop
#endif

/*
 * Replaces `out` with the sum of the latest intervals: as many as come nearest to `last_ms`, and at
 * least one. 0 asks for the window's length, and more than that gives -ERANGE. The info has the
 * time that they cover, and when the last one ended. Old intervals are joined, but never to more
 * than a thirtieth of their age.
 *
 * Gauges have their last values, and idle keys have zero counts. A key that is gone stays while the
 * intervals hold counts of it. Before the first interval the snapshot is empty.
 */
STATREG_API int statreg_window_read(statreg_window *window, uint64_t last_ms,
                                    statreg_snapshot *out);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/window.h>
#endif

#endif

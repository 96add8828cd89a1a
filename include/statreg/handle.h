/*
 * Typed handles, for keys known only at run time. The fields of a STAT_GROUP are these types too.
 *
 * Open finds or creates a key and counts the handle as one of its owners; it is lock-free when the
 * key has an owner already. `options` may be NULL; statreg_add lists the errors. A handle that is
 * zeroed, released or failed to open is harmless: updates through it go nowhere.
 *
 * Any number of threads may update through one handle, or through copies of it, until it is
 * released. When a key's last owner releases it, the key goes once every reader has its last
 * counts.
 */
#ifndef STATREG_HANDLE_H
#define STATREG_HANDLE_H

#include <statreg/options.h>

STATREG_BEGIN_

/* The members are private. */
struct statreg_handle {
    uintptr_t position_;
    struct statreg_entry *entry_;
};

/* A total. It wraps modulo 2^64. */
typedef struct statreg_counter {
    struct statreg_handle handle;
} statreg_counter;

/* Count and sum. */
typedef struct statreg_avg {
    struct statreg_handle handle;
} statreg_avg;

/* Count, sum, variance, min and max. */
typedef struct statreg_stddev {
    struct statreg_handle handle;
} statreg_stddev;

/* A total, and its parts by index. */
typedef struct statreg_detailed {
    struct statreg_handle handle;
} statreg_detailed;

/* Count, sum, min, max and buckets. A negative sample counts only in statreg/dropped/negative. */
typedef struct statreg_histogram {
    struct statreg_handle handle;
} statreg_histogram;

/*
 * The same four for doubles. A sample is rounded to the nearest step of 10^-decimals, halves away
 * from 0, and all that follows is exact. No floating-point operation is made, so the rounding mode
 * does not matter and no exception is raised. NaN, an infinity or a sample of 2^63 steps or more
 * counts only in statreg/dropped/out_of_range. A counter's total wraps at 2^63 steps, which with 6
 * decimals is 9.2e12; the sums of the others do not.
 */
typedef struct statreg_real_counter {
    struct statreg_handle handle;
} statreg_real_counter;

typedef struct statreg_real_avg {
    struct statreg_handle handle;
} statreg_real_avg;

typedef struct statreg_real_stddev {
    struct statreg_handle handle;
} statreg_real_stddev;

typedef struct statreg_real_histogram {
    struct statreg_handle handle;
} statreg_real_histogram;

/* A current value, which a reset leaves alone. All threads write one word: it is never stale. */
typedef struct statreg_gauge {
    struct statreg_handle handle;
} statreg_gauge;

typedef struct statreg_real_gauge {
    struct statreg_handle handle;
} statreg_real_gauge;

/* Durations after a warm-up, and work done. region.h has its calls. */
typedef struct statreg_region {
    struct statreg_handle handle;
} statreg_region;

STATREG_API int statreg_counter_open(statreg_counter *counter, statreg_registry *registry,
                                     const char *name, const struct statreg_options *options);
STATREG_API int statreg_avg_open(statreg_avg *avg, statreg_registry *registry, const char *name,
                                 const struct statreg_options *options);
STATREG_API int statreg_stddev_open(statreg_stddev *stddev, statreg_registry *registry,
                                    const char *name, const struct statreg_options *options);
STATREG_API int statreg_detailed_open(statreg_detailed *detailed, statreg_registry *registry,
                                      const char *name, const struct statreg_options *options);
STATREG_API int statreg_histogram_open(statreg_histogram *histogram, statreg_registry *registry,
                                       const char *name, const struct statreg_options *options);
STATREG_API int statreg_gauge_open(statreg_gauge *gauge, statreg_registry *registry,
                                   const char *name, const struct statreg_options *options);
STATREG_API int statreg_real_gauge_open(statreg_real_gauge *gauge, statreg_registry *registry,
                                        const char *name, const struct statreg_options *options);
/* These give -EPROTOTYPE too if the key exists with other decimals than `options` names. */
STATREG_API int statreg_real_counter_open(statreg_real_counter *counter, statreg_registry *registry,
                                          const char *name, const struct statreg_options *options);
STATREG_API int statreg_real_avg_open(statreg_real_avg *avg, statreg_registry *registry,
                                      const char *name, const struct statreg_options *options);
STATREG_API int statreg_real_stddev_open(statreg_real_stddev *stddev, statreg_registry *registry,
                                         const char *name, const struct statreg_options *options);
STATREG_API int statreg_real_histogram_open(statreg_real_histogram *histogram,
                                            statreg_registry *registry, const char *name,
                                            const struct statreg_options *options);

/*
 * Gives up a handle of any type and zeroes it: statreg_release(&counter.handle). Copies of a handle
 * are one owner, so release only one of them.
 */
STATREG_API void statreg_release(struct statreg_handle *handle);

/*
 * Names a detailed stat's indexes. A later call may repeat the list or extend it; one that renames
 * an index, repeats a name or collides with a flat key gives -EEXIST, and a handle that is not open
 * -EBADF. STATREG_DISABLE removes the call, as it does the group's fields.
 */
STATREG_API int statreg_set_details(const statreg_detailed *detailed, const char *const names[],
                                    size_t count);

/* Updates: inlined and wait-free, but not async-signal-safe. */
STATREG_API void statreg_counter_add(const statreg_counter *counter, int64_t n);
STATREG_API void statreg_avg_record(const statreg_avg *avg, int64_t sample);
STATREG_API void statreg_stddev_record(const statreg_stddev *stddev, int64_t sample);
STATREG_API void statreg_histogram_record(const statreg_histogram *histogram, int64_t sample);
STATREG_API void statreg_real_counter_add(const statreg_real_counter *counter, double n);
STATREG_API void statreg_real_avg_record(const statreg_real_avg *avg, double sample);
STATREG_API void statreg_real_stddev_record(const statreg_real_stddev *stddev, double sample);
STATREG_API void statreg_real_histogram_record(const statreg_real_histogram *histogram,
                                               double sample);
/* An index that has no name counts in the total alone. */
STATREG_API void statreg_detailed_add(const statreg_detailed *detailed, int64_t n, size_t index);
STATREG_API void statreg_gauge_set(const statreg_gauge *gauge, int64_t value);
STATREG_API void statreg_real_gauge_set(const statreg_real_gauge *gauge, double value);

/* Raise or lower a gauge with one atomic operation. Lock-free, but not async-signal-safe. */
STATREG_API void statreg_gauge_add(const statreg_gauge *gauge, int64_t n);
STATREG_API void statreg_real_gauge_add(const statreg_real_gauge *gauge, double n);

/*
 * Adds, records or sets a time through a handle of any type, as in &wait.handle. It is rounded to
 * the key's unit if that is a time, and else kept in nanoseconds. One that rounds to 0 counts in
 * statreg/dropped/short_durations. INT64_MIN stands for a time that does not fit, and counts only
 * in statreg/dropped/out_of_range. Thread-safe and wait-free, but not async-signal-safe.
 */
STATREG_API void statreg_record_duration(const struct statreg_handle *handle, int64_t ns);
/* The same for the time since statreg_now gave `start`, on any thread. */
STATREG_API void statreg_record_since(const struct statreg_handle *handle, uint64_t start);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/handle.h>
#else
#include <statreg/private/update.h>
#endif

#endif

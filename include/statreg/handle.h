/*
 * Typed handles, for keys known only at run time. The fields of a STAT_GROUP are these types too.
 *
 *     statreg_stddev sizes;
 *     statreg_stddev_open(&sizes, statreg_global(), name, NULL);
 *     statreg_stddev_record(&sizes, 4096);
 *     statreg_release(&sizes.handle);
 *
 * Any number of threads may update through one handle, or through copies of it, until it is
 * released. A handle that is zeroed, released or failed to open is harmless: updates through it go
 * nowhere.
 */
#ifndef STATREG_HANDLE_H
#define STATREG_HANDLE_H

#include <statreg/options.h>

STATREG_BEGIN_

/* What every typed handle holds, for the calls that take any kind. Its members are private. */
struct statreg_handle {
    uintptr_t position_;
    struct statreg_entry *entry_;
};

/* A counter keeps a total, as an int64 that wraps. */
typedef struct statreg_counter {
    struct statreg_handle handle;
} statreg_counter;

/* An avg keeps the count and the sum of its samples. */
typedef struct statreg_avg {
    struct statreg_handle handle;
} statreg_avg;

/* A stddev keeps the count, sum, variance, min and max of its samples. */
typedef struct statreg_stddev {
    struct statreg_handle handle;
} statreg_stddev;

/* A detailed stat keeps a total, and its parts by index. The option `details` names the parts. */
typedef struct statreg_detailed {
    struct statreg_handle handle;
} statreg_detailed;

/*
 * A histogram counts its samples in buckets, which give quantiles. Its count, sum, min and max are
 * exact with any buckets. A negative sample counts only in statreg/dropped/negative.
 *
 * Automatic buckets are the default: one for each value up to 128, then 64 for each power of two,
 * up to 2^63 - 1. They give quantiles within 1%. They are also the fastest, as only their update is
 * inlined. With buckets from struct statreg_options, a quantile is interpolated in its bucket.
 *
 * A thread takes memory only for the powers of two that it reaches: about 400 bytes, and 512 more
 * for each. So three decades of samples take about 6 KiB. A power of two above 2^40 takes 2 KiB,
 * and so do each 64 buckets of your own.
 */
typedef struct statreg_histogram {
    struct statreg_handle handle;
} statreg_histogram;

/*
 * The real kinds are the counter, avg, stddev and histogram for doubles. Each sample is rounded to
 * the nearest step of 10^-decimals, halves away from 0, so one under half a step counts as 0. From
 * there on it is an integer: totals are exact, and a merge does not depend on its order. No
 * floating-point operation is made, so the rounding mode does not matter and no exception is
 * raised.
 *
 * A sample must be under 2^63 steps:
 *
 *     decimals   a step         the limit
 *     2          0.01           9.2e16
 *     6          0.000001       9.2e12
 *     9          0.000000001    9.2e9
 *
 * - A larger sample, a NaN or an infinity counts only in statreg/dropped/out_of_range.
 * - A counter's total wraps at the same limit. The sums of the others do not.
 * - A histogram leaves out negative samples. For values of either sign, use an avg or a stddev.
 * - An update is a call, and so slower, with more than 9 decimals, for a sample of 2^31 or more,
 *   and for a negative one in a counter.
 * - Stats of different decimals do not merge; the error names both.
 * - Every format has every digit, but the flat view rounds to whole numbers.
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

/*
 * A gauge keeps a current value, as an int64 or a double, which a reset leaves alone. All threads
 * write one word, so it is never stale, but a busy gauge costs more than a counter.
 */
typedef struct statreg_gauge {
    struct statreg_handle handle;
} statreg_gauge;
typedef struct statreg_real_gauge {
    struct statreg_handle handle;
} statreg_real_gauge;

/* A region keeps durations after a warm-up, and the work done. region.h has its calls. */
typedef struct statreg_region {
    struct statreg_handle handle;
} statreg_region;

/*
 * Open a handle on a key, and create the key if need be. The handle counts as one of the key's
 * owners until statreg_release. An open is lock-free if the key has an owner already.
 *
 * `options` may be NULL. If the key exists, it keeps the help and the unit that its creator gave.
 * statreg_add lists the errors. A real kind also gives -EPROTOTYPE if the key exists with other
 * decimals than `options` names. After a failure the handle is harmless.
 */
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
 * Gives up a handle of any type, and zeroes it: statreg_release(&counter.handle). Copies of a
 * handle are one owner, so release only one of them. Only a key's last owner takes a lock.
 *
 * A key with no owner stays until every reader has its last counts: the reader must have reset them
 * or, if it is cumulative, shown them. The registry's default reader counts as one even if nothing
 * uses it. statreg_set_released_limit bounds the keys that wait, and each keeps only its figures. A
 * key that was used by name, or merged in, stays for the life of the registry.
 */
STATREG_API void statreg_release(struct statreg_handle *handle);

/*
 * Names a detailed stat's indexes. A later call may repeat the list or extend it; one that renames
 * an index, repeats a name or collides with a flat key gives -EEXIST, and a handle that is not open
 * -EBADF. STATREG_DISABLE removes the call, as it does the group's fields.
 */
STATREG_API int statreg_set_details(const statreg_detailed *detailed, const char *const names[],
                                    size_t count);

/*
 * Update a stat through its handle. These are inlined, and take no lock. They are not
 * async-signal-safe, because a handler could interrupt its own thread's update; use
 * statreg_slot_add there.
 *
 * They convert their arguments as any function does, so a double given to a kind of integers loses
 * its fraction. -Wfloat-conversion shows that. For a detailed stat, an index that has no name
 * counts in the total alone.
 *
 * A thread's first update of a stat may map memory. Its later ones make no allocation and no system
 * call, except in these cases:
 *
 * - A histogram maps memory when the thread first reaches each run of 64 buckets, which is about
 *   one power of two. That can recur if it coincided with a publish, or after 2^19 or more samples
 *   in one bucket with no publish between.
 * - A detailed stat may map memory again after more details are named.
 * - A thread that touches few of very many stats keeps those on a slower path, to save memory. If
 *   it then updates them heavily, it maps memory once more to speed them up.
 */
STATREG_API void statreg_counter_add(const statreg_counter *counter, int64_t n);
STATREG_API void statreg_avg_record(const statreg_avg *avg, int64_t sample);
STATREG_API void statreg_stddev_record(const statreg_stddev *stddev, int64_t sample);
STATREG_API void statreg_histogram_record(const statreg_histogram *histogram, int64_t sample);
STATREG_API void statreg_real_counter_add(const statreg_real_counter *counter, double n);
STATREG_API void statreg_real_avg_record(const statreg_real_avg *avg, double sample);
STATREG_API void statreg_real_stddev_record(const statreg_real_stddev *stddev, double sample);
STATREG_API void statreg_real_histogram_record(const statreg_real_histogram *histogram,
                                               double sample);
STATREG_API void statreg_detailed_add(const statreg_detailed *detailed, int64_t n, size_t index);
STATREG_API void statreg_gauge_set(const statreg_gauge *gauge, int64_t value);
STATREG_API void statreg_real_gauge_set(const statreg_real_gauge *gauge, double value);

/*
 * Raise or lower a gauge atomically, from any thread. They are lock-free, but not
 * async-signal-safe. statreg_real_gauge_add raises the floating-point flags that its own addition
 * does.
 */
STATREG_API void statreg_gauge_add(const statreg_gauge *gauge, int64_t n);
STATREG_API void statreg_real_gauge_add(const statreg_real_gauge *gauge, double n);

/*
 * Add, record or set a time through a handle of any type, as in &wait.handle. statreg_record_since
 * takes the time since statreg_now gave `start`, on any thread. Both are wait-free, but not
 * async-signal-safe.
 *
 * The time is rounded to the key's unit if STAT_DURATION knows that as a time, and else kept in
 * nanoseconds. One that rounds to 0 counts in statreg/dropped/short_durations. INT64_MIN stands for
 * a time that does not fit, and counts only in statreg/dropped/out_of_range.
 */
STATREG_API void statreg_record_duration(const struct statreg_handle *handle, int64_t ns);
STATREG_API void statreg_record_since(const struct statreg_handle *handle, uint64_t start);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/handle.h>
#else
#include <statreg/private/update.h>
#endif

#endif

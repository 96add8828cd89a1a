/*
 * Reads a snapshot, which holds the figures that one publish found. A snapshot is plain data, and
 * outlives its registry. Its stats are in the byte order of their keys. Any number of threads may
 * read one while nothing fills or changes it. Reading never locks or allocates.
 */
#ifndef STATREG_SNAPSHOT_H
#define STATREG_SNAPSHOT_H

#include <statreg/options.h>

STATREG_BEGIN_

/* Names the kind of a stat, which decides its figures. Later versions may add kinds. */
enum statreg_kind {
    STATREG_COUNTER,
    STATREG_GAUGE,
    STATREG_REAL_GAUGE,
    STATREG_AVG,
    STATREG_STDDEV,
    STATREG_DETAILED,
    STATREG_HISTOGRAM,
    STATREG_TIMER,  /* a node of the timer tree, in ns */
    STATREG_REGION, /* in ns */
    STATREG_REAL_COUNTER,
    STATREG_REAL_AVG,
    STATREG_REAL_STDDEV,
    STATREG_REAL_HISTOGRAM,
};

/* Gives the kind's name in a JSON snapshot, or NULL past the last kind. */
STATREG_API const char *statreg_kind_name(enum statreg_kind kind);

/* A signed integer of 128 bits, whose value is high * 2^64 + low. */
struct statreg_int128 {
    uint64_t low;
    int64_t high;
};

/*
 * Says which of a stat's extremes are unknown. Only a subtraction or a live file gives such a stat.
 * Its `min` or `max` then holds a bound: no sample was below that min, or above that max. Code that
 * was written for version 1.0 takes the bound for the extreme itself.
 */
struct statreg_unknown {
    bool min, max;
};

struct statreg_exemplar;

/*
 * Holds all the figures of one stat. Members that its kind does not use are zero, and so are `min`
 * and `max` while `count` is. The pointers stay valid until the snapshot is next filled or freed.
 *
 * A real counter, avg, stddev or histogram uses the members of the integer kind, and counts in
 * steps of its last decimal. With 6 decimals, 1500000 means 1.5. The functions that give a double
 * give it in the stat's own unit.
 */
struct statreg_stat {
    const char *key;  /* the name, then any labels */
    const char *name; /* without labels */
    enum statreg_kind kind;
    /* Labels are sorted by name, and fixed-width buckets appear as bounds. Never NULL. */
    const struct statreg_options *options;

    int64_t value; /* counter, gauge; the total of a detailed stat. Totals wrap modulo 2^64. */
    double real, real_min, real_max; /* real gauge */

    uint64_t count; /* avg, stddev, histogram, timer, region; updates of a gauge with `range` */
    struct statreg_int128 sum; /* avg, stddev, histogram, timer, region */
    int64_t min, max;          /* stddev, histogram, timer, region, gauge with `range` */
    uint64_t squares[3];       /* stddev: the sum of squares, least significant word first */
    int64_t offset;            /* stddev: the first sample that the key ever got */

    /*
     * Histogram buckets, or details, from index first_bin on; all others are 0. A detail is an
     * int64_t in two's complement.
     */
    const uint64_t *bins;
    size_t first_bin, bin_count;

    /*
     * A timer's sum is the time spent in this interval, open scopes included. Its count, min and
     * max are of the scopes that ended in it. It is parallel if it ran on several threads or was
     * merged.
     */
    bool parallel;
    uint64_t warmups, work; /* region. Work saturates, and then counts in statreg/dropped/work. */

    STATREG_EXTENSION_ union {
        uint64_t reserved[8]; /* but for the bytes of these members */
        STATREG_EXTENSION_ struct {
            struct statreg_unknown unknown;
            const struct statreg_exemplar *exemplars; /* histogram: by value. See exemplar.h. */
            size_t exemplar_count;
        };
    };
};

/* Says when a snapshot was taken, and what time it covers. */
struct statreg_snapshot_info {
    int64_t time_ns;      /* wall clock, since 1970 */
    uint64_t interval_ns; /* since the reader's last reset, or else the registry's start */
    bool reset;           /* the reader's next snapshot starts where this one ends */
    uint32_t ranks;       /* how many MPI ranks were aggregated; 0 marks local figures */
    uint64_t reserved[4];
};

/*
 * Makes an empty snapshot, or gives NULL if memory ran out. Fill the same one again and again, so
 * that it can reuse its memory.
 */
STATREG_API statreg_snapshot *statreg_snapshot_new(void);

/* Frees a snapshot. NULL is left alone. */
STATREG_API void statreg_snapshot_free(statreg_snapshot *snapshot);

/*
 * Exchanges the contents of two snapshots. That counts as filling both, so no other thread may be
 * reading either. It neither locks nor allocates.
 */
STATREG_API void statreg_snapshot_swap(statreg_snapshot *a, statreg_snapshot *b);

/* Gives a snapshot's time and interval. The result points into the snapshot. */
STATREG_API const struct statreg_snapshot_info *
statreg_snapshot_get_info(const statreg_snapshot *snapshot);

/* Sets a snapshot's time and interval. It is for code that rebuilds a stored snapshot. */
STATREG_API void statreg_snapshot_set_info(statreg_snapshot *snapshot,
                                           const struct statreg_snapshot_info *info);

/* Gives the number of stats in a snapshot, which is 0 for NULL. */
STATREG_API size_t statreg_snapshot_count(const statreg_snapshot *snapshot);

/* Sets *stat to the stat at an index. Past the last stat it gives -ENOENT, which ends a loop. */
STATREG_API int statreg_snapshot_at(const statreg_snapshot *snapshot, size_t index,
                                    struct statreg_stat *stat);

/* Sets *stat to the stat that has a key, labels included. An unknown key gives -ENOENT. */
STATREG_API int statreg_snapshot_find(const statreg_snapshot *snapshot, const char *key,
                                      struct statreg_stat *stat);

/*
 * Reads one figure as an int64, by its key in the flat view. That view is a plain list of keys and
 * integers, as Caffe2 has it. Each stat gives these flat keys:
 *
 *   counter, gauge    key (a real gauge is rounded); with `range`, key/min, key/max and key/count
 *   avg, histogram    key/sum, key/count
 *   timer             the same
 *   region            those, and key/warmups and key/work
 *   stddev            the first two, and key/sumoffset and key/sumsqoffset, taken against `offset`
 *   detailed          key, and key/<detail>
 *
 * A real kind has the keys of the integer kind, with each figure rounded to a whole number.
 * Gives -ENOENT for an unknown key and -ERANGE for a figure that int64 cannot hold.
 */
STATREG_API int statreg_snapshot_get(const statreg_snapshot *snapshot, const char *flat_key,
                                     int64_t *value);

/*
 * Gets each entry from statreg_snapshot_each_flat. `value` is NULL for a figure that int64 cannot
 * hold. It returns 0 to go on.
 */
typedef int statreg_flat_visitor(void *context, const char *flat_key, const int64_t *value);

/*
 * Calls `visit` for each entry of the flat view, which statreg_snapshot_get describes, in order.
 * Returns the visitor's first result that is not 0.
 */
STATREG_API int statreg_snapshot_each_flat(const statreg_snapshot *snapshot,
                                           statreg_flat_visitor *visit, void *context);

/*
 * Gives a stat's sum, mean, variance or standard deviation, in its own unit. The variance divides
 * by n - 1. The result is NaN where the kind lacks the figure or the samples are too few.
 */
STATREG_API double statreg_stat_sum(const struct statreg_stat *stat);
STATREG_API double statreg_stat_mean(const struct statreg_stat *stat);
STATREG_API double statreg_stat_variance(const struct statreg_stat *stat);
STATREG_API double statreg_stat_stddev(const struct statreg_stat *stat);

/* Gives a region's work for each second of its time. NaN for another kind, or with no time. */
STATREG_API double statreg_stat_rate(const struct statreg_stat *stat);

/*
 * Estimates a histogram's quantile, for q from 0 to 1: with 0.99 it gives the p99. That is the
 * sample of rank ceil(q * count). The result is within 1% with automatic buckets, and within 1.25%
 * with STATREG_ROUND_BOUNDS. With bounds of your own it is interpolated inside the bucket. It is
 * NaN for another kind, for no samples, or for a q out of range.
 */
STATREG_API double statreg_stat_quantile(const struct statreg_stat *stat, double q);

/* Gives the count of a histogram's bucket, or the value of a detail. Any index is allowed. */
STATREG_API uint64_t statreg_stat_bin(const struct statreg_stat *stat, size_t index);

/*
 * Gives the greatest value that a histogram's bucket holds, which is INT64_MAX for the last bucket.
 * For a real histogram it is in steps of the last decimal.
 */
STATREG_API int64_t statreg_stat_bucket_bound(const struct statreg_stat *stat, size_t index);

/*
 * Adds a snapshot to a registry, for every reader. Counts, sums, variances and buckets come out as
 * if the samples had been recorded there. A gauge takes the snapshot's value, details are matched
 * by name, and timers are marked as parallel. The keys stay for the life of the registry.
 *
 * Gives -EPROTOTYPE if a key exists as another kind, or with another unit, buckets or decimals. A
 * key with no unit, on either side, matches any unit. On failure no figure is added, but new keys
 * may be left behind, empty.
 */
STATREG_API int statreg_update(statreg_registry *registry, const statreg_snapshot *snapshot);

/*
 * Adds a snapshot to a registry, where the snapshots are successive intervals of one source. It is
 * like statreg_update, except that it marks no timer as parallel.
 */
STATREG_API int statreg_update_interval(statreg_registry *registry,
                                        const statreg_snapshot *snapshot);

/*
 * Adds one stat to a registry, as statreg_update does. The caller may have filled the stat in. Its
 * `key` is ignored in favour of `name` and the labels, and `options` may be NULL. Gives -EDOM if
 * its figures contradict each other.
 */
STATREG_API int statreg_update_stat(statreg_registry *registry, const struct statreg_stat *stat);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/snapshot.h>
#endif

#endif

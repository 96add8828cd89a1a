/*
 * A snapshot is plain data: stats in the byte order of their keys. It outlives its registry. Any
 * number of threads may read one while nothing fills or changes it. Reading never locks or
 * allocates.
 */
#ifndef STATREG_SNAPSHOT_H
#define STATREG_SNAPSHOT_H

#include <statreg/options.h>

STATREG_BEGIN_

/* Later versions may add kinds. */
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

/* The kind's name in a JSON snapshot, or NULL past the last kind. */
STATREG_API const char *statreg_kind_name(enum statreg_kind kind);

/* high * 2^64 + low */
struct statreg_int128 {
    uint64_t low;
    int64_t high;
};

/*
 * The extremes that are unknown. The member of such an extreme holds a
 * bound: no sample was below that min, or above that max. Code from before version 1.1 takes it for
 * the extreme itself; only a subtraction or a live file gives one.
 */
struct statreg_unknown {
    bool min, max;
};

struct statreg_exemplar;

/*
 * One stat, without loss. Members that its kind does not use are zero, as are min and max while
 * count is. Pointers stay valid until the snapshot is next filled or freed.
 *
 * A real counter, avg, stddev or histogram uses the members of the integer kind, in whole steps of
 * 10^-decimals. The functions that give a double give it in the stat's own unit.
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

struct statreg_snapshot_info {
    int64_t time_ns;      /* wall clock, since 1970 */
    uint64_t interval_ns; /* since the reader's last reset, or else the registry's start */
    bool reset;           /* the reader's next snapshot starts where this one ends */
    uint32_t ranks;       /* how many MPI ranks were aggregated; 0 marks local figures */
    uint64_t reserved[4];
};

STATREG_API statreg_snapshot *statreg_snapshot_new(void);
STATREG_API void statreg_snapshot_free(statreg_snapshot *snapshot);
/* Exchanges the contents of two snapshots, which fills both. It neither locks nor allocates. */
STATREG_API void statreg_snapshot_swap(statreg_snapshot *a, statreg_snapshot *b);

STATREG_API const struct statreg_snapshot_info *
statreg_snapshot_get_info(const statreg_snapshot *snapshot);
/* For code that rebuilds a stored snapshot. */
STATREG_API void statreg_snapshot_set_info(statreg_snapshot *snapshot,
                                           const struct statreg_snapshot_info *info);

STATREG_API size_t statreg_snapshot_count(const statreg_snapshot *snapshot);
/* -ENOENT past the last stat, which ends a loop. */
STATREG_API int statreg_snapshot_at(const statreg_snapshot *snapshot, size_t index,
                                    struct statreg_stat *stat);
/* -ENOENT for an unknown key. */
STATREG_API int statreg_snapshot_find(const statreg_snapshot *snapshot, const char *key,
                                      struct statreg_stat *stat);

/*
 * The flat view is Caffe2's list of int64 values:
 *   counter, gauge    key (a real gauge is rounded); with `range`, key/min, key/max and key/count
 *   avg, histogram    key/sum, key/count
 *   timer             the same
 *   region            those, and key/warmups and key/work
 *   stddev            the first two, and key/sumoffset and key/sumsqoffset, taken against `offset`
 *   detailed          key, and key/<detail>
 * A real kind has the keys of the integer kind, with each figure rounded to a whole number.
 * Gives -ENOENT for an unknown key and -ERANGE for a figure that int64 cannot hold.
 */
STATREG_API int statreg_snapshot_get(const statreg_snapshot *snapshot, const char *flat_key,
                                     int64_t *value);

/* `value` is NULL for a figure that int64 cannot hold. Return 0 to go on. */
typedef int statreg_flat_visitor(void *context, const char *flat_key, const int64_t *value);

/* Visits the flat view in order. Returns the first result that is not 0. */
STATREG_API int statreg_snapshot_each_flat(const statreg_snapshot *snapshot,
                                           statreg_flat_visitor *visit, void *context);

/* Each gives NaN where the kind lacks the figure or the samples are too few. */
STATREG_API double statreg_stat_sum(const struct statreg_stat *stat);
STATREG_API double statreg_stat_mean(const struct statreg_stat *stat);
STATREG_API double statreg_stat_variance(const struct statreg_stat *stat); /* divides by n - 1 */
STATREG_API double statreg_stat_stddev(const struct statreg_stat *stat);
STATREG_API double
statreg_stat_rate(const struct statreg_stat *stat); /* a region's work a second */
/*
 * The sample of rank ceil(q * count), for q from 0 to 1: within 1% with automatic buckets, and
 * interpolated inside the bucket with bounds of your own.
 */
STATREG_API double statreg_stat_quantile(const struct statreg_stat *stat, double q);

/* The bucket or detail of any index. */
STATREG_API uint64_t statreg_stat_bin(const struct statreg_stat *stat, size_t index);
/* The greatest value that a bucket holds, in steps if it is real: INT64_MAX for the last. */
STATREG_API int64_t statreg_stat_bucket_bound(const struct statreg_stat *stat, size_t index);

/*
 * Adds a snapshot to a registry, for every reader. A gauge takes the snapshot's value, and details
 * are matched by name. The keys stay for the life of the registry. On failure no figure is added.
 * -EPROTOTYPE if a key exists as another kind, or with another unit, buckets or decimals.
 */
STATREG_API int statreg_update(statreg_registry *registry, const statreg_snapshot *snapshot);

/* The same for successive intervals of one source: merging those makes no timer parallel. */
STATREG_API int statreg_update_interval(statreg_registry *registry,
                                        const statreg_snapshot *snapshot);

/*
 * As statreg_update, for one stat, which the caller may have filled in: `key` is ignored in favour
 * of `name` and the labels, and `options` may be NULL. -EDOM if its figures contradict each other.
 */
STATREG_API int statreg_update_stat(statreg_registry *registry, const struct statreg_stat *stat);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/snapshot.h>
#endif

#endif

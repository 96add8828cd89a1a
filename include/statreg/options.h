/* The options of a stat, such as its help, unit, labels and buckets. */
#ifndef STATREG_OPTIONS_H
#define STATREG_OPTIONS_H

#include <statreg/base.h>

/*
 * The limits on a stat. A text that is too long gives -ENAMETOOLONG, and the others -EINVAL.
 *
 * - STATREG_MAX_KEY is the longest key in bytes, labels included. Help, unit and detail names have
 *   the same limit.
 * - STATREG_MAX_LABELS is the most labels on a key.
 * - STATREG_MAX_BUCKETS is the most details of a detailed stat, and the most buckets that options
 *   can give a histogram. The open bucket is one of them.
 * - STATREG_MAX_DECIMALS is the most digits that a real kind keeps after the point.
 */
#define STATREG_MAX_KEY 4096
#define STATREG_MAX_LABELS 32
#define STATREG_MAX_BUCKETS 2048
#define STATREG_MAX_DECIMALS 18

/*
 * Gives a histogram round bounds in Prometheus, such as 0.005 and 0.25 seconds. Write it among the
 * options, in place of `bounds` and `bound_count`; a real histogram takes it too. Between the round
 * bounds, buckets are at most 2.5% wide, up to 10^14. So quantiles are within 1.25%, and the
 * histogram can still be re-binned.
 */
#define STATREG_ROUND_BOUNDS \
    .bounds = statreg_round_bounds_, .bound_count = STATREG_ROUND_BOUND_COUNT_

#if defined(STATREG_NO_LIBRARY_) && !defined(STATREG_FORWARDS_)
#define STATREG_ROUND_BOUND_COUNT_ 1
static const int64_t statreg_round_bounds_[1] STATREG_MAYBE_UNUSED_ = {0};
#else
#define STATREG_ROUND_BOUND_COUNT_ 2021
STATREG_BEGIN_
#ifdef STATREG_FORWARDS_
__attribute__((weak, visibility("default")))
#else
STATREG_API
#endif
extern const int64_t statreg_round_bounds_[STATREG_ROUND_BOUND_COUNT_];
STATREG_END_
#endif

/*
 * One label of a key. The name matches [a-zA-Z_][a-zA-Z0-9_]*. The value is UTF-8, and an empty one
 * means no label.
 */
struct statreg_label {
    const char *name;
    const char *value;
};

/*
 * Room for the options of later versions, which add them at its end. The library takes those past
 * `size` for 0, and refuses one that it does not know unless that is 0.
 */
struct statreg_options_extension {
    size_t size; /* sizeof the struct, as the caller's header has it */
};

/*
 * What can be said about a stat when its key is created. Every member is optional. The options of
 * the key's first creator stay.
 *
 * An array goes with its count. Bounds, details or a field's labels that come with a count of 0 go
 * unused, and count in statreg/dropped/options.
 */
struct statreg_options {
    const char *help STATREG_OPTIONAL_;
    const char *unit STATREG_OPTIONAL_; /* "ns", "us", "ms", "seconds", "bytes", or any other */

    /* Labels in any order. They are part of the key: name{a="1",b="2"}. */
    const struct statreg_label *labels STATREG_OPTIONAL_;
    size_t label_count STATREG_OPTIONAL_;

    /* Detailed stats: the name of each index. */
    const char *const *details STATREG_OPTIONAL_;
    size_t detail_count STATREG_OPTIONAL_;

    /* Histograms: inclusive upper bounds, ascending from 0 or more. An open bucket follows. */
    const int64_t *bounds STATREG_OPTIONAL_;
    size_t bound_count STATREG_OPTIONAL_;

    /* Histograms, instead of bounds: bucket min(value / bucket_width, bucket_count - 1). */
    int64_t bucket_width STATREG_OPTIONAL_;
    size_t bucket_count STATREG_OPTIONAL_;

    /*
     * Gauges: also report the least and greatest value, and the number of updates, of each
     * interval. The range covers only values written in the interval, and leaves out NaN.
     */
    bool range STATREG_OPTIONAL_;

    /* Regions: how many of the first samples are only counted. A later open may raise it, and
     * the samples so far then count toward it. */
    uint64_t warmup STATREG_OPTIONAL_;

    /* The STAT_GROUP and field that declared the stat, whose name is then <instance>/<field>. */
    const char *group STATREG_OPTIONAL_;
    const char *field STATREG_OPTIONAL_;

    /*
     * Real counters, avgs, stddevs and histograms: the digits kept after the point, from 1 to 18. 0
     * means 6.
     */
    uint64_t decimals STATREG_OPTIONAL_;
    /*
     * Real histograms: `bound_count` bounds, in place of `bounds`. They are rounded as samples are.
     * A snapshot has them in `bounds` as well, in steps of 10^-decimals, and `bounds` counts if
     * both are given.
     */
    const double *real_bounds STATREG_OPTIONAL_;

    /* A ratio of this stat and others, as in "hit_rate = hits / (hits + misses)". See ratio.h. */
    const char *ratio STATREG_OPTIONAL_;

#ifdef __cplusplus /* where g++ would warn of a union that an initialiser leaves out */
    const struct statreg_options_extension *extension STATREG_OPTIONAL_;
#else
    STATREG_EXTENSION_ union {
        const struct statreg_options_extension *extension;
        uint64_t reserved[1]; /* for source that sets it to 0 by name */
    };
#endif
};

#endif

/*
 * A snapshot as Prometheus sees it, for code that writes a format of its own. The families, names,
 * labels and figures are those of STATREG_PROMETHEUS, and no text is escaped.
 */
#ifndef STATREG_SERIES_H
#define STATREG_SERIES_H

#include <statreg/exemplar.h>

STATREG_BEGIN_

enum statreg_metric_type {
    STATREG_METRIC_COUNTER,
    STATREG_METRIC_GAUGE,
    STATREG_METRIC_SUMMARY,
    STATREG_METRIC_HISTOGRAM,
    STATREG_METRIC_UNTYPED,
};

/* A family of series. Later versions may add members at the end of this and of statreg_series. */
struct statreg_metric {
    const char *name, *help;
    const char *unit; /* that ends the name, before any _total; or NULL */
    enum statreg_metric_type type;
    bool is_steady; /* within an edition, nothing changes but the `value` of each series */
    bool can_rebin; /* statreg_stat_rebin takes the stat of each series */
};

struct statreg_series_bucket {
    double bound;                            /* `le`; the last is infinite */
    uint64_t count;                          /* up to and with the bound */
    const struct statreg_exemplar *exemplar; /* or NULL */
};

/* What it points to lasts until the visitor returns. */
struct statreg_series {
    double value;                        /* or the sum of a summary or histogram */
    const struct statreg_metric *metric; /* NULL if the caller knows all but the value */
    bool is_first;                       /* of its family, whose series follow each other */

    const struct statreg_label *labels;
    size_t label_count;
    const struct statreg_series_bucket *buckets;
    size_t bucket_count;

    const struct statreg_stat *stat; /* that it comes from, with the count of its samples */
    double divisor; /* from the integers of the stat and its exemplars to the unit of the series */
};

/* Return 0 to go on. */
typedef int statreg_series_visitor(void *context, const struct statreg_series *series);

/*
 * Snapshots of one edition have the same families in the same order. Those from one reader keep
 * their edition until a key comes or goes. 0 is no edition: the snapshot is empty or NULL, or
 * memory ran out. Thread-safe and not signal-safe; it allocates when the keys are new to it.
 */
STATREG_API uint64_t statreg_snapshot_series_edition(const statreg_snapshot *snapshot);

/*
 * Visits every series. If `known` is the snapshot's edition, those of steady families come with
 * their value alone, which is much quicker; otherwise pass 0. Returns the first result that is not
 * 0, -ENOMEM, or -EFAULT for NULL. Thread-safe and not signal-safe; it allocates.
 */
STATREG_API int statreg_snapshot_each_series(const statreg_snapshot *snapshot, uint64_t known,
                                             statreg_series_visitor *visit, void *context);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/series.h>
#endif

#endif

/*
 * Gives a snapshot as Prometheus sees it, for code that writes a format of its own. A series is a
 * name with one set of labels, and a metric is all the series of one name. The names, labels and
 * figures are those of STATREG_PROMETHEUS, and no text is escaped.
 *
 * prometheus.md in the manual shows how a stat is named. These are the finer points:
 *
 * - A name that does not start with a letter gains stat_ in front, and the label statreg_key.
 * - A gauge, summary or histogram whose name would end in _total, _count, _sum, _bucket or _created
 *   gains _value, since Prometheus gives those endings a meaning.
 * - A label of yours named le, quantile, group, detail or statreg_key gains exported_ in front. So
 *   does one that starts with an underscore, and one that already looks like such a result.
 * - A unit is not repeated if the name ends in it, and _seconds replaces a name's _ns, _us or _ms
 *   that repeats the unit. Integers keep every digit as they are converted to seconds.
 * - The unit follows _min and the like, and precedes _total: run_max_seconds, sent_bytes_total.
 *   OpenMetrics also has it in a UNIT line.
 * - A unit that cannot be part of a name, such as m/s, ends the help instead, as [m/s].
 * - A detailed stat has one more series, without the label `detail`, for the events whose index has
 *   no name. So the sum of its series is its total.
 * - A timer's label `path` is its key after "timer", escapes included, or / for the root. Its sum
 *   includes the scopes that are still open, so it can rise while the count is 0.
 */
#ifndef STATREG_SERIES_H
#define STATREG_SERIES_H

#include <statreg/exemplar.h>

STATREG_BEGIN_

/*
 * Names the type of a metric. Later versions may add types.
 *
 * Where a metric cannot have its type, each of its sample names is written as untyped, which
 * OpenMetrics calls unknown. The series and their values stay the same, so queries keep working.
 *
 * That happens in every format when stats of different types get one name, as the gauge a.b and the
 * avg a-b do. OpenMetrics has two more cases. One is a counter or a sum that is negative in this
 * snapshot. The other is a counter whose name without _total belongs to another metric, such as the
 * counter x_count beside the histogram x.
 */
enum statreg_metric_type {
    STATREG_METRIC_COUNTER,
    STATREG_METRIC_GAUGE,
    STATREG_METRIC_SUMMARY,
    STATREG_METRIC_HISTOGRAM,
    STATREG_METRIC_UNTYPED,
};

/*
 * Describes all the series of one name. The help is that of the first series that has one, or else
 * the field or the name of the stat. Later versions may add members at the end.
 */
struct statreg_metric {
    const char *name, *help;
    const char *unit; /* that ends the name, before any _total; or NULL */
    enum statreg_metric_type type;
    bool is_steady; /* within an edition, nothing changes but the `value` of each series */
    bool can_rebin; /* statreg_stat_rebin takes the stat of each series */
};

/*
 * One classic bucket of a histogram's series. Automatic buckets give the bounds 0 and each power of
 * two from 1 to 2^38. A real histogram counts those in steps of its last decimal, and has more of
 * them if it has more than six decimals. Bounds of your own are all given, except one from 2^52 on
 * that a double might not tell from the next.
 */
struct statreg_series_bucket {
    double bound;                            /* `le`; the last is infinite */
    uint64_t count;                          /* up to and with the bound */
    const struct statreg_exemplar *exemplar; /* or NULL */
};

/*
 * One series with its figures. What it points to lasts until the visitor returns. Later versions
 * may add members at the end.
 */
struct statreg_series {
    double value;                        /* or the sum of a summary or histogram */
    const struct statreg_metric *metric; /* NULL if the caller knows all but the value */
    bool is_first;                       /* of its metric, whose series follow each other */

    const struct statreg_label *labels;
    size_t label_count;
    const struct statreg_series_bucket *buckets;
    size_t bucket_count;

    const struct statreg_stat *stat; /* that it comes from, with the count of its samples */
    double divisor; /* from the integers of the stat and its exemplars to the unit of the series */
};

/* Gets each series from statreg_snapshot_each_series. It returns 0 to go on. */
typedef int statreg_series_visitor(void *context, const struct statreg_series *series);

/*
 * Gives the snapshot's edition, a number that lets a writer reuse what it made of an earlier
 * snapshot. Snapshots of one edition have the same metrics in the same order. Those from one reader
 * keep their edition until a key comes or goes. The result is 0 if the snapshot is empty or NULL,
 * or if memory ran out. Thread-safe and not signal-safe; it allocates when the keys are new to it.
 */
STATREG_API uint64_t statreg_snapshot_series_edition(const statreg_snapshot *snapshot);

/*
 * Calls `visit` for every series of a snapshot. Pass 0 as `known`, or an edition that you have
 * visited before. If that is still the snapshot's edition, the series of steady metrics come with
 * their value alone, which is much quicker.
 *
 * Returns the visitor's first result that is not 0, -ENOMEM, or -EFAULT for NULL. Thread-safe and
 * not signal-safe; it allocates.
 */
STATREG_API int statreg_snapshot_each_series(const statreg_snapshot *snapshot, uint64_t known,
                                             statreg_series_visitor *visit, void *context);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/series.h>
#endif

#endif

/*
 * An exemplar is a sample of a histogram together with the trace that it came from. It leads from a
 * slow bucket on a graph to one request that was that slow.
 *
 * A histogram keeps the latest exemplar in each range of values, so common samples never displace a
 * rare slow one. The ranges end where the buckets of a Prometheus scrape do: at the powers of two,
 * at round bounds, or at the histogram's own bounds. If it has more than 64 buckets of its own,
 * neighbouring buckets share a range.
 *
 * A snapshot has the exemplars of its interval, and a merge keeps the later one in each range. MPI
 * aggregates, the live file and statreg_read have none.
 */
#ifndef STATREG_EXEMPLAR_H
#define STATREG_EXEMPLAR_H

#include <statreg/handle.h>
#include <statreg/snapshot.h>

STATREG_BEGIN_

/* The most exemplars of one histogram, and the longest trace id and span id in bytes. */
#define STATREG_MAX_EXEMPLARS 64
#define STATREG_MAX_TRACE_ID 64
#define STATREG_MAX_SPAN_ID 32

/*
 * One sample, with the ids of its trace and span. The ids are printable ASCII. OpenTelemetry's are
 * 32 and 16 hexadecimal digits.
 */
struct statreg_exemplar {
    int64_t value;   /* the sample, as the stat's `min` would hold it */
    int64_t time_ns; /* wall clock, since 1970 */
    char trace_id[STATREG_MAX_TRACE_ID + 1];
    char span_id[STATREG_MAX_SPAN_ID + 1]; /* may be empty */
};

/*
 * Records a sample, and keeps it as an exemplar unless `trace_id` is NULL or empty. `span_id` may
 * be NULL. Thread-safe and wait-free, but not async-signal-safe. A histogram's first exemplar maps
 * 9 KiB for all of them.
 *
 * It gives 0, -ENOMEM, or -EINVAL for an id that is too long or not printable ASCII. The sample is
 * recorded whatever the result.
 */
STATREG_API int statreg_histogram_record_exemplar(const statreg_histogram *histogram,
                                                  int64_t sample, const char *trace_id,
                                                  const char *span_id);
STATREG_API int statreg_real_histogram_record_exemplar(const statreg_real_histogram *histogram,
                                                       double sample, const char *trace_id,
                                                       const char *span_id);

/*
 * Finds the latest of a stat's exemplars whose value is greater than `above` and at most `up_to`.
 * Gives NULL if there is none. Thread-safe; it neither locks nor allocates.
 */
STATREG_API const struct statreg_exemplar *statreg_stat_exemplar(const struct statreg_stat *stat,
                                                                 int64_t above, int64_t up_to);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/exemplar.h>
#endif

#endif

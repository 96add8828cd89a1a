/*
 * An exemplar is a sample of a histogram together with the trace that it came from. A histogram
 * keeps the latest in each range of values, so common samples never displace a rare slow one. The
 * ranges end where a scrape's classic buckets do: at the powers of two, at round bounds, or at the
 * histogram's own. With more than 64 buckets of its own, neighbours have a range in common.
 *
 * A snapshot has those of its interval. A merge keeps the later one in each range. MPI aggregates,
 * the live file and statreg_read have none.
 */
#ifndef STATREG_EXEMPLAR_H
#define STATREG_EXEMPLAR_H

#include <statreg/handle.h>
#include <statreg/snapshot.h>

STATREG_BEGIN_

#define STATREG_MAX_EXEMPLARS 64 /* of one histogram */
#define STATREG_MAX_TRACE_ID 64
#define STATREG_MAX_SPAN_ID 32

/* The ids are printable ASCII. OpenTelemetry's are 32 and 16 hexadecimal digits. */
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
 * The sample is recorded whatever the result: -EINVAL for an id that is too long or not printable
 * ASCII, or -ENOMEM.
 */
STATREG_API int statreg_histogram_record_exemplar(const statreg_histogram *histogram,
                                                  int64_t sample, const char *trace_id,
                                                  const char *span_id);
STATREG_API int statreg_real_histogram_record_exemplar(const statreg_real_histogram *histogram,
                                                       double sample, const char *trace_id,
                                                       const char *span_id);

/*
 * The latest of a stat's exemplars with above < value <= up_to, or NULL. Thread-safe; it neither
 * locks nor allocates.
 */
STATREG_API const struct statreg_exemplar *statreg_stat_exemplar(const struct statreg_stat *stat,
                                                                 int64_t above, int64_t up_to);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/exemplar.h>
#endif

#endif

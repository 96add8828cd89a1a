/* Writing a snapshot as text. The bytes do not depend on the locale. */
#ifndef STATREG_FORMAT_H
#define STATREG_FORMAT_H

#include <stdio.h>

#include <statreg/base.h>

STATREG_BEGIN_

enum statreg_format {
    STATREG_TABLE,       /* aligned columns, for people */
    STATREG_JSON,        /* the stored format: lossless, versioned, one line */
    STATREG_PROMETHEUS,  /* the text format, version 0.0.4 */
    STATREG_OPENMETRICS, /* version 1.0, with the same series */
    STATREG_CSV,         /* a header, then a row for each stat and each detail */
    STATREG_STATSD,      /* for a snapshot of an interval */
    STATREG_DOGSTATSD,   /* the same, with labels as tags */
};

/*
 * Writes and flushes, so it blocks while the stream does. Threads that share a stream should hold
 * flockfile(3) around the call. Gives the stream's error, after which the text may be cut short;
 * -EINVAL for an unknown format; or -EFAULT for NULL.
 *
 * The two Prometheus formats allocate when the snapshot's set of keys is new to them, and give
 * -ENOMEM, with nothing written, if they cannot.
 */
STATREG_API int statreg_snapshot_write(const statreg_snapshot *snapshot, enum statreg_format format,
                                       FILE *stream);

STATREG_END_

#endif

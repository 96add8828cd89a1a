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
    STATREG_TIMERS_FLAT, /* a table of the timers by name */
    STATREG_TIMERS_JSON, /* the timer tree, gauges and metadata, as Unity ML-Agents writes them */
    STATREG_FOLDED,      /* the timer tree as folded stacks, for flame graphs */
};

/*
 * Writes and flushes, so it blocks while the stream does. Threads that share a stream should hold
 * flockfile(3) around the call. Gives the stream's error, after which the text may be cut short;
 * -EINVAL for an unknown format; or -EFAULT for NULL.
 *
 * The two Prometheus formats allocate when the snapshot's set of keys is new to them, DogStatsD
 * always, StatsD never, and the others when it has timers. They give -ENOMEM, with nothing written,
 * if they cannot.
 */
STATREG_API int statreg_snapshot_write(const statreg_snapshot *snapshot, enum statreg_format format,
                                       FILE *stream);

/*
 * The same, for one table of the stats whose indexes are order[0] to order[count - 1]. Timers
 * appear by key, like other stats. -ENOENT, with nothing written, for an index past the last stat.
 */
STATREG_API int statreg_snapshot_write_table(const statreg_snapshot *snapshot, const size_t *order,
                                             size_t count, FILE *stream);

#define STATREG_FIGURE_SIZE 64

/*
 * Rounds a figure as the table does, and returns `text`. A unit of time or size is scaled and
 * shown: "1.5 ms". Any other unit, or NULL, gives the number alone. Never locks or allocates.
 */
STATREG_API char *statreg_format_figure(char text[STATREG_FIGURE_SIZE], double value,
                                        const char *unit);

/* The same, but as CSV does: the text reads back as the same double, or is NaN, +Inf or -Inf. */
STATREG_API char *statreg_format_exact(char text[STATREG_FIGURE_SIZE], double value);

/*
 * Writes text as the table does, with control characters escaped, and returns its width in columns.
 * With `stream` NULL it only measures. It does not flush, and leaves errors to ferror(3).
 */
STATREG_API size_t statreg_write_text(const char *text, FILE *stream);

struct statreg_column {
    bool is_text; /* aligned left in a table and quoted in CSV, unlike a number */
    size_t width; /* of its widest cell so far. A column of width 0 takes no room. */
};

/*
 * Writes `count` cells as a row of a STATREG_TABLE or of STATREG_CSV, escaped as those are. A NULL
 * cell is blank. To align a table, first pass every row with `stream` NULL, which only widens the
 * columns. The caller ends the line, so it can put marks or colours around a row.
 *
 * It does not flush. Gives the stream's error, -EINVAL for another format, or -EFAULT for NULL.
 */
STATREG_API int statreg_write_row(struct statreg_column layout[], const char *const cells[],
                                  size_t count, enum statreg_format format, FILE *stream);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/format.h>
#endif

#endif

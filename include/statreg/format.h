/*
 * Writes a snapshot as text: a table, JSON, CSV, or a format of Prometheus, StatsD or a profile
 * viewer. The program's locale changes no byte.
 */
#ifndef STATREG_FORMAT_H
#define STATREG_FORMAT_H

#include <stdio.h>

#include <statreg/base.h>

STATREG_BEGIN_

/*
 * Names a format for statreg_snapshot_write. formats.md in the manual specifies the JSON snapshot,
 * prometheus.md the two formats of Prometheus, and timer-formats.md those of the timers.
 *
 * STATREG_TABLE is for people, and its layout may change between versions. The column `value` has a
 * counter's total, a gauge's value or the sum of the samples. Details are indented under their
 * stat. Regions, the timer tree and ratios follow in tables of their own. A column that no row uses
 * is left out. A dash is a figure that is undefined or unknown, and a blank is one that the kind
 * lacks. Figures are rounded as by statreg_format_figure, but counts and the totals of counters and
 * details are always exact. A unit that is not scaled follows the value. Text is escaped as by
 * statreg_write_text.
 *
 * STATREG_CSV follows RFC 4180, with UTF-8, CRLF and a header at each write. The columns are
 * time_ns, key, kind, detail, unit, value, count, sum, mean, stddev, min, max, p50, p90, p99, p999,
 * self, parallel, warmups, work and rate. Later versions may add columns at the end. Each means
 * what the JSON member of its name does, in the stat's own unit, and integers keep every digit. A
 * figure that is undefined or unknown, or that the kind lacks, is empty. A real gauge may be NaN,
 * +Inf or -Inf. A detailed stat's row has the total, and a row for each detail follows it.
 *
 * CSV quotes the key, the detail and the unit. A spreadsheet would run some text as a formula: that
 * which starts with =, +, - or @ (full-width too), a tab, CR or LF. Such text gains an apostrophe
 * in front, and so does text that starts with one. Remove one to get the original. Neither CSV nor
 * the Prometheus formats can escape control characters, so use the table on a terminal.
 *
 * STATREG_PROMETHEUS and STATREG_OPENMETRICS have the same series, without timestamps. A sum and a
 * count without buckets are a summary with no quantiles. Only OpenMetrics has exemplars, which are
 * in the unit of their series.
 *
 * STATREG_STATSD needs a snapshot that was published with STATREG_RESET, since a StatsD counter is
 * an increase. Values keep the stat's unit. A stat x is sent as these counters and gauges:
 *
 *     kind         counters                 gauges
 *     counter      x
 *     gauge        with range, x__count     x; with range, x__min and x__max
 *     avg          x__sum, x__count
 *     stddev       x__sum, x__count         x__min, x__max, x__stddev
 *     histogram    x__sum, x__count         x__min, x__max, x__p50, x__p90, x__p99
 *     detailed     x, x__detail.NAME
 *     timer        x__sum, x__count         x__min, x__max
 *     region       x__sum, x__count,        x__min, x__max
 *                  x__warmups, x__work
 *
 * A figure that is undefined, unknown or infinite is left out. Many servers read a sign as a
 * change, so a negative gauge follows a line that sets it to 0, and a sink sends both together.
 *
 * Distinct keys get distinct StatsD names. A slash becomes a dot. Any other byte but an ASCII
 * letter, a digit or an underscore becomes two underscores and two hexadecimal digits, so a.b is
 * a__2Eb. In a run of underscores, all but the last are escaped in that way too. The key
 * hits{method="GET"} is sent as hits.method__.GET.
 *
 * STATREG_DOGSTATSD is the same, except that labels and details are tags, such as method:GET and
 * detail:NAME. A tag's value also keeps its hyphens, dots and slashes.
 *
 * Datadog rewrites what it receives. It drops whatever precedes the first letter, shortens runs of
 * underscores, and drops those at the end or beside a dot in a name. It turns tags to lower case
 * and cuts them at 200 characters. It may refuse a name with no letter or more than 200 characters.
 * Where it would store two series of a snapshot as one, they are marked with ten digits, which are
 * the same in every process:
 *
 *     avg wait, counter wait_count    The avg's count is sent as wait__count__key0123456789. The
 *                                     counter keeps its name, which Datadog would not change.
 *     tags method:GET, method:get     Each gains a tag, such as statreg_key:0123456789.
 */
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
 * Writes a snapshot to a stream and flushes it, so the call blocks while the stream does. Threads
 * that share a stream should hold flockfile(3) around the call.
 *
 * It gives 0, or the stream's error, such as -ENOSPC, after which the text may be cut short. It
 * gives -EINVAL for an unknown format, -EFAULT for NULL, and -ENOMEM with nothing written.
 *
 * DogStatsD always allocates, and StatsD never does. The two Prometheus formats allocate at the
 * first write after a key has come or gone, when they name and sort every series. The result takes
 * each series' text and about 33 bytes more, 56 bytes for each metric, and up to half as much again
 * as spare room. Snapshots of the same keys share it. The other formats allocate only if the
 * snapshot has timers.
 */
STATREG_API int statreg_snapshot_write(const statreg_snapshot *snapshot, enum statreg_format format,
                                       FILE *stream);

/*
 * Writes one table of the stats that you choose, in your order: those whose indexes are order[0] to
 * order[count - 1]. Timers appear by key, like other stats. An index past the last stat gives
 * -ENOENT, with nothing written. It is otherwise like statreg_snapshot_write.
 */
STATREG_API int statreg_snapshot_write_table(const statreg_snapshot *snapshot, const size_t *order,
                                             size_t count, FILE *stream);

/* The room in bytes that the text of any figure needs. */
#define STATREG_FIGURE_SIZE 64

/*
 * Rounds a figure as the table does, and returns `text`. The units ns, us, ms, seconds and bytes
 * are scaled, rounded to three digits and shown, as in "1.5 ms". Any other unit, or NULL, gives the
 * number alone, with a fraction rounded to six digits. Never locks or allocates.
 */
STATREG_API char *statreg_format_figure(char text[STATREG_FIGURE_SIZE], double value,
                                        const char *unit);

/*
 * Spells a double as CSV does, and returns `text`. The text reads back as the same double, or is
 * NaN, +Inf or -Inf. Never locks or allocates.
 */
STATREG_API char *statreg_format_exact(char text[STATREG_FIGURE_SIZE], double value);

/*
 * Writes text as the table does, and returns its width in columns. With `stream` NULL it only
 * measures. It does not flush, and leaves errors to ferror(3).
 *
 * Control characters appear as escapes, such as \n, so that a name cannot act on the terminal. They
 * are C0, DEL, C1, the line separators and the bidirectional controls. Widths come from the C
 * library's C.UTF-8 data, and a character that it does not know is escaped too. On a system without
 * that data, all but ASCII is.
 */
STATREG_API size_t statreg_write_text(const char *text, FILE *stream);

/* Describes one column for statreg_write_row. */
struct statreg_column {
    bool is_text; /* aligned left in a table and quoted in CSV, unlike a number */
    size_t width; /* of its widest cell so far. A column of width 0 takes no room. */
    uint64_t reserved[1] STATREG_OPTIONAL_;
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

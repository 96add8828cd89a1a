/*
 * One set of figures for all ranks of an MPI job. pkg-config: statreg-mpi
 *
 * A collective call follows MPI's rules: every rank of the intracommunicator makes it, in the same
 * order, from a thread that may call MPI. It blocks until they all have. It talks on a duplicate of
 * the communicator, so the program's own pending messages and wildcard receives are safe.
 *
 * Before MPI_Init and after MPI_Finalize, a collective call gives the local figures. The
 * communicator of an MPI-4 session needs no MPI_Init. A program that uses both sessions and
 * MPI_Init must make the call before MPI_Finalize.
 *
 * If a collective call fails on one rank, it changes nothing on any, and all get the same error. On
 * each, statreg_last_error() gives the cause and the rank that met it. That text lasts until the
 * thread's next collective call. The errors are those of statreg_add, and these:
 *
 *     -EINVAL    MPI_COMM_NULL, or an intercommunicator
 *     -EPROTO    the ranks made different calls
 *     -EMSGSIZE  the figures take 2 GiB or more
 *     -EIO       MPI failed and its error handler returned; other ranks may not learn of it
 *
 * Figures are merged up a binomial tree, and rank 0 broadcasts the result. With N ranks and K keys,
 * a call takes as long as ceil(log2 N) merges of K keys, given a core for each rank. A rank sends
 * one message, and receives at most ceil(log2 N) and the broadcast. It needs memory for two
 * messages and their merge, however large N is. With fewer cores than ranks the merges take turns,
 * so the time grows as N times K.
 */
#ifndef STATREG_MPI_H
#define STATREG_MPI_H

#include <mpi.h>

#include <statreg/format.h>
#include <statreg/snapshot.h>

STATREG_BEGIN_

/*
 * Gives every rank one snapshot that merges those of all ranks. It is collective. It replaces
 * `out`, which may be `local`. The snapshots are merged in rank order, as by
 * statreg_snapshot_merge:
 *
 * - Counters, counts, sums, squares, buckets, warm-ups and work are added, in integers.
 * - Minimums, maximums and a gauge's range are over all ranks. An extreme that is unknown on one
 *   rank stays unknown, unless another rank's is known to lie at or beyond its bound.
 * - A gauge has the value of the highest rank that has the key.
 * - Details are matched by name, and ordered by the first rank to have each.
 * - Timers are merged by path, and are parallel if they ran on several ranks.
 * - The help and the unit are those of the lowest rank that has the key.
 * - The info has the latest time and the longest interval, and `reset` if all ranks have it. Its
 *   `ranks` is the size of the communicator, or 0 for local figures.
 *
 * Ranks must agree on a key's kind, buckets, `decimals` and `range`. A rank may leave the unit out,
 * but two different units are refused.
 *
 * Only one figure depends on the shape of the reduction. If a region's work passes 2^64 - 1,
 * statreg/dropped/work grows at each merge that caps it.
 */
STATREG_API int statreg_mpi_aggregate(MPI_Comm comm, const statreg_snapshot *local,
                                      statreg_snapshot *out);

/*
 * How a region or a timer varies between ranks. A rank that lacks the key counts as having no
 * samples, work or time.
 */
struct statreg_mpi_spread {
    const char *key; /* lasts as long as the report */
    enum statreg_kind kind;
    int ranks;        /* that have the key */
    int slowest_rank; /* the lowest with the largest total; -1 if no rank measured anything */

    /* The least and the most that any one rank has. */
    uint64_t min_samples, max_samples;
    uint64_t min_work, max_work;
    uint64_t max_warmups;

    /* In ns, and NaN where there are no samples. A timer's total includes its open scopes. */
    double min, mean, max;      /* of all ranks' samples together; NaN if unknown */
    double max_mean, max_total; /* the largest of any rank */

    double imbalance; /* max_total over the mean total of all ranks, 1 at best; or NaN */
    uint64_t reserved[4];
};

/*
 * The spread of each region and timer, in the byte order of their keys. A report never changes.
 * Only making one is collective, and the other calls on it do not use MPI.
 */
typedef struct statreg_mpi_report statreg_mpi_report;

/*
 * Gives every rank a report of how regions and timers vary between the ranks. It is collective. On
 * failure it sets *report to NULL. A rank that has no snapshot should pass NULL for `local`, which
 * fails the call on all ranks and leaves none waiting.
 */
STATREG_API int statreg_mpi_report_new(MPI_Comm comm, const statreg_snapshot *local,
                                       statreg_mpi_report **report);

/* Frees an MPI report. It is not collective. */
STATREG_API void statreg_mpi_report_free(statreg_mpi_report *report);

/* Returns how many ranks a report covers: the size of the communicator, or 0 for local figures. */
STATREG_API int statreg_mpi_report_ranks(const statreg_mpi_report *report);

/*
 * Copy one spread out of a report, by its index or by its key. Both give -ENOENT if there is none,
 * which ends a loop over the indexes.
 */
STATREG_API int statreg_mpi_report_at(const statreg_mpi_report *report, size_t index,
                                      struct statreg_mpi_spread *spread);
STATREG_API int statreg_mpi_report_find(const statreg_mpi_report *report, const char *key,
                                        struct statreg_mpi_spread *spread);

/*
 * Writes an MPI report as a STATREG_TABLE or as STATREG_CSV. Call it on one rank. It escapes keys,
 * blocks and fails as statreg_snapshot_write does. The table's first line gives the number of
 * ranks, or says "local figures".
 *
 * The CSV has these columns. `total_ranks` is the size of the communicator, and the others are the
 * members of struct statreg_mpi_spread:
 *
 *     key, kind, ranks, total_ranks, min_samples, max_samples, max_warmups, min_work, max_work,
 *     min_ns, mean_ns, max_ns, max_mean_ns, max_total_ns, slowest_rank, imbalance
 *
 * A timer's warm-ups and work are blank. A figure that needs samples and has none is "-" in the
 * table, and empty in the CSV.
 */
STATREG_API int statreg_mpi_report_write(const statreg_mpi_report *report,
                                         enum statreg_format format, FILE *stream);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/mpi.h>
#endif

#endif

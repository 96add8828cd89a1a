/*
 * One set of figures for all MPI ranks. pkg-config: statreg-mpi
 *
 * A collective call follows MPI's rules: every rank of the intracommunicator makes it, in the same
 * order, from a thread that may call MPI. It blocks, and talks on a duplicate of the communicator.
 * Before MPI_Init and after MPI_Finalize it gives the local figures. The communicator of an MPI-4
 * session needs no MPI_Init.
 *
 * If it fails on one rank, it changes nothing on any, and all get the same error and explanation.
 * That text lasts until the thread's next collective call. Beside the errors of statreg_add:
 *   -EINVAL    MPI_COMM_NULL, or an intercommunicator
 *   -EPROTO    the ranks made different calls
 *   -EMSGSIZE  the figures take 2 GiB or more
 *   -EIO       MPI failed and its error handler returned; other ranks may not learn of it
 */
#ifndef STATREG_MPI_H
#define STATREG_MPI_H

#include <mpi.h>

#include <statreg/format.h>
#include <statreg/snapshot.h>

STATREG_BEGIN_

/*
 * Collective. Replaces `out`, which may be `local`, with every rank's snapshot merged in rank order
 * as by statreg_snapshot_merge. So a gauge has the value of the highest rank that has it. The info
 * has the latest time, the longest interval, and the number of `ranks`, which is 0 for local
 * figures.
 */
STATREG_API int statreg_mpi_aggregate(MPI_Comm comm, const statreg_snapshot *local,
                                      statreg_snapshot *out);

/* How a region or a timer varies between ranks. A rank without the key has no samples or work. */
struct statreg_mpi_spread {
    const char *key; /* lasts as long as the report */
    enum statreg_kind kind;
    int ranks;        /* that have the key */
    int slowest_rank; /* the lowest with the largest total; -1 if no rank measured anything */

    uint64_t min_samples, max_samples; /* on one rank, as are the next three */
    uint64_t min_work, max_work;
    uint64_t max_warmups;

    /* In ns, and NaN where there are no samples. A timer's total includes its open scopes. */
    double min, mean, max;      /* of all ranks' samples together; NaN if unknown */
    double max_mean, max_total; /* the largest of any rank */

    double imbalance; /* max_total over the mean total of all ranks, 1 at best; or NaN */
    uint64_t reserved[4];
};

/* The spread of each region and timer, in the byte order of their keys. It never changes. */
typedef struct statreg_mpi_report statreg_mpi_report;

/* Collective. Gives every rank the same report, or sets *report to NULL. */
STATREG_API int statreg_mpi_report_new(MPI_Comm comm, const statreg_snapshot *local,
                                       statreg_mpi_report **report);

/* The calls from here on are not collective, and do not use MPI. */
STATREG_API void statreg_mpi_report_free(statreg_mpi_report *report);

/* The size of the communicator, or 0 for local figures. */
STATREG_API int statreg_mpi_report_ranks(const statreg_mpi_report *report);

/* -ENOENT past the last spread, which ends a loop. */
STATREG_API int statreg_mpi_report_at(const statreg_mpi_report *report, size_t index,
                                      struct statreg_mpi_spread *spread);
/* -ENOENT for an unknown key. */
STATREG_API int statreg_mpi_report_find(const statreg_mpi_report *report, const char *key,
                                        struct statreg_mpi_spread *spread);

/* As statreg_snapshot_write, for STATREG_TABLE and STATREG_CSV. Call it on one rank. */
STATREG_API int statreg_mpi_report_write(const statreg_mpi_report *report,
                                         enum statreg_format format, FILE *stream);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/mpi.h>
#endif

#endif

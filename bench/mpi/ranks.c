/*
 * The time and bytes of each collective call, with the same 1,000 regions on every rank. A message
 * grows a little with the ranks, because larger numbers take more bytes.
 *
 *   test/mpi/launch 64 build/bench/mpi/statreg-bench-mpi
 */
#include <inttypes.h>

#include <statreg/mpi.h>
#include <statreg/statreg.h>

enum {
    REGIONS = 1000,
    SAMPLES = 10,
    ROUNDS = 5
};

static int rank, ranks;
static uint64_t sent, broadcast;

/* MPI's profiling interface: these two stand in for the library's own, and count figures' bytes. */
int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    sent += datatype == MPI_BYTE ? (uint64_t)count : 0;
    return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm)
{
    broadcast += datatype == MPI_BYTE ? (uint64_t)count : 0;
    return PMPI_Bcast(buffer, count, datatype, root, comm);
}

static void require(bool ok)
{
    if (!ok) {
        fprintf(stderr, "a call failed, or a total is wrong: %s\n", statreg_last_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void aggregate(const statreg_snapshot *local)
{
    statreg_snapshot *all = statreg_snapshot_new();
    int64_t count = 0;
    require(statreg_mpi_aggregate(MPI_COMM_WORLD, local, all) == 0 &&
            statreg_snapshot_get(all, "region/0999/count", &count) == 0 &&
            count == SAMPLES * ranks);
    statreg_snapshot_free(all);
}

static void report(const statreg_snapshot *local)
{
    statreg_mpi_report *all;
    struct statreg_mpi_spread last;
    require(statreg_mpi_report_new(MPI_COMM_WORLD, local, &all) == 0 &&
            statreg_mpi_report_at(all, REGIONS - 1, &last) == 0 && last.ranks == ranks &&
            last.slowest_rank == ranks - 1);
    statreg_mpi_report_free(all);
}

/* The best of the rounds, each of which lasts as long as its slowest rank. */
static void measure(const char *name, void (*call)(const statreg_snapshot *),
                    const statreg_snapshot *local)
{
    double best = 0;
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Barrier(MPI_COMM_WORLD);
        sent = broadcast = 0;
        double start = MPI_Wtime();
        call(local);
        double seconds = MPI_Wtime() - start;
        MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        if (round == 0 || seconds < best)
            best = seconds;
    }
    uint64_t most = 0, total = 0;
    MPI_Reduce(&sent, &most, 1, MPI_UINT64_T, MPI_MAX, 0, MPI_COMM_WORLD);
    MPI_Reduce(&sent, &total, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%-9s %3d ranks %8.2f ms; bytes: largest message %" PRIu64 ", all messages %" PRIu64
               ", broadcast %" PRIu64 "\n",
               name, ranks, best * 1e3, most, total, broadcast);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    for (int i = 0; i < REGIONS; i++) {
        char label[32];
        snprintf(label, sizeof label, "region/%04d", i);
        const statreg_region *region = statreg_region_named(statreg_global(), label);
        for (int sample = 0; sample < SAMPLES; sample++)
            statreg_region_record(region, 1000000 + 1000 * rank + sample);
        statreg_region_add_work(region, 1000);
    }
    statreg_snapshot *local = statreg_snapshot_new();
    require(statreg_publish(statreg_global(), local, 0) == 0);
    measure("aggregate", aggregate, local);
    measure("report", report, local);
    statreg_snapshot_free(local);
    return MPI_Finalize();
}

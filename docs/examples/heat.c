/*
 * Heat spreads over a plate from its hot left edge. Each rank has a band of rows, and the split is
 * unfair on purpose: the middle rank gets six shares where the others get one. The report finds it.
 *
 *   mpirun -n 4 heat [--csv]
 */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <statreg/mpi.h>
#include <statreg/statreg.h>

enum {
    ROWS = 1024,
    COLUMNS = 512, /* the first and the last keep their temperatures */
    STEPS = 100,
    WARMUP_STEPS = 2, /* these touch the memory for the first time */
    UNFAIR_SHARES = 6,
};

typedef double row[COLUMNS];

/* Rows 0 and rows + 1 are copies of the neighbours' nearest, or the plate's cold edges. */
struct band {
    int rows, above, below;
    row *now, *next;
};

static void require(bool ok, const char *why)
{
    if (!ok) {
        fprintf(stderr, "heat: %s\n", why);
        MPI_Abort(MPI_COMM_WORLD, 1);
        exit(1);
    }
}

static void check(int error)
{
    require(error == 0, statreg_last_error());
}

static int first_row(int rank, int ranks)
{
    int extra = UNFAIR_SHARES - 1;
    return ROWS * (rank + (rank > ranks / 2 ? extra : 0)) / (ranks + extra);
}

static row *new_rows(int rows)
{
    row *cells = calloc((size_t)rows + 2, sizeof *cells);
    require(cells, "out of memory");
    for (int y = 1; y <= rows; y++)
        cells[y][0] = 100;
    return cells;
}

static struct band new_band(int rank, int ranks)
{
    int rows = first_row(rank + 1, ranks) - first_row(rank, ranks);
    require(rows > 0, "too many ranks for this plate");
    return (struct band){
        .rows = rows,
        .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
        .below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL,
        .now = new_rows(rows),
        .next = new_rows(rows),
    };
}

static void exchange(struct band *band)
{
    STAT_SCOPE("exchange");
    MPI_Sendrecv(band->now[1], COLUMNS, MPI_DOUBLE, band->above, 0, band->now[band->rows + 1],
                 COLUMNS, MPI_DOUBLE, band->below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(band->now[band->rows], COLUMNS, MPI_DOUBLE, band->below, 0, band->now[0], COLUMNS,
                 MPI_DOUBLE, band->above, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static int64_t cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* The region takes CPU time, which blames no rank for having to share a core. */
static void relax(struct band *band, const statreg_region *stencil)
{
    STAT_SCOPE("relax");
    row *now = band->now, *next = band->next;
    int64_t start = cpu_ns();

    for (int y = 1; y <= band->rows; y++)
        for (int x = 1; x < COLUMNS - 1; x++)
            next[y][x] = (now[y - 1][x] + now[y + 1][x] + now[y][x - 1] + now[y][x + 1]) / 4;
    statreg_region_record(stencil, cpu_ns() - start);
    statreg_region_add_work(stencil, (uint64_t)band->rows * (COLUMNS - 2));
    band->now = next;
    band->next = now;
}

static double mean_temperature(const struct band *band)
{
    double sum = 0;
    for (int y = 1; y <= band->rows; y++)
        for (int x = 0; x < COLUMNS; x++)
            sum += band->now[y][x];
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum / (ROWS * COLUMNS);
}

static double solve(int rank, int ranks)
{
    struct band band = new_band(rank, ranks);
    statreg_region stencil;
    check(statreg_region_open(&stencil, statreg_global(), "stencil",
                              &(struct statreg_options){.warmup = WARMUP_STEPS}));

    for (int step = 0; step < STEPS; step++) {
        STAT_SCOPE("step");
        exchange(&band);
        relax(&band, &stencil);
    }
    double temperature = mean_temperature(&band);
    free(band.now);
    free(band.next);
    return temperature;
}

static void print(const statreg_mpi_report *report, bool csv, double temperature)
{
    check(statreg_mpi_report_write(report, csv ? STATREG_CSV : STATREG_TABLE, stdout));
    if (csv)
        return;
    struct statreg_mpi_spread stencil;
    check(statreg_mpi_report_find(report, "stencil", &stencil));
    printf("\nMean temperature: %.6f\n", temperature);
    printf("Rank %d is the slowest, with %.1f times the mean load.\n", stencil.slowest_rank,
           stencil.imbalance);
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    bool csv = argc == 2 && strcmp(argv[1], "--csv") == 0;
    require(argc == 1 || csv, "the only option is --csv");

    double temperature = solve(rank, ranks);

    statreg_snapshot *local = statreg_snapshot_new();
    statreg_mpi_report *report;
    check(statreg_publish(statreg_global(), local, 0));
    check(statreg_mpi_report_new(MPI_COMM_WORLD, local, &report));
    if (rank == 0)
        print(report, csv, temperature);
    statreg_mpi_report_free(report);
    statreg_snapshot_free(local);
    return MPI_Finalize();
}

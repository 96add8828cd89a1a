/* A program that draws no warning of its own, as C from C99 and as C++ from C++11. */
#include <statreg/statreg.h>

STAT_GROUP(work_stats, STAT_EXPORTED(runs), STAT_AVG_EXPORTED(rows),
           STAT_STDDEV_EXPORTED(run_us, .unit = "us"), STAT_DETAILED_EXPORTED(errors),
           STAT_HISTOGRAM_EXPORTED(size), STAT_STATIC(depth), STAT_STATIC_REAL(load),
           STAT_REGION_EXPORTED(solve), STAT_PROBE(mark));
static STAT_GLOBAL(work_stats, stats, "work");

static void work(int64_t rows, const char *name)
{
    STAT_SCOPE("work");
    STAT_DURATION(stats, run_us);
    STAT_REGION(&stats.solve);
    STAT_IN_FLIGHT(stats, depth);
    STAT_EVENT(stats, runs);
    STAT_EVENT(stats, rows, rows);
    STAT_EVENT(stats, errors, 1, 0);
    STAT_EVENT(stats, size, sizeof rows);
    STAT_EVENT(stats, depth, -1);
    STAT_EVENT(stats, load, 0.5);
    STAT_EVENT(stats, mark, name, rows);
}

static bool holds(const statreg_snapshot *snapshot, const char *key, int64_t expected)
{
    int64_t value = 0;
    return statreg_snapshot_get(snapshot, key, &value) == 0 && value == expected;
}

int main(int argc, char **argv)
{
    statreg_snapshot *snapshot = statreg_snapshot_new();
    bool right;
    /* The first call takes the slow paths, and the second the inlined ones. */
    work(argc, argv[0]);
    work(argc, argv[0]);
    right = statreg_publish(statreg_global(), snapshot, 0) == 0 &&
            holds(snapshot, "work/runs", 2) && holds(snapshot, "work/rows/sum", 2) &&
            holds(snapshot, "work/size/sum", 16) && holds(snapshot, "work/depth", -2) &&
            holds(snapshot, "work/run_us/count", 2) && holds(snapshot, "work/solve/count", 2) &&
            holds(snapshot, "timer/work/count", 2);
    statreg_snapshot_free(snapshot);
    return right ? 0 : 1;
}

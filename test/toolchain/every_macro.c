/* Uses each macro on each kind, as C or C++. Succeeds if the figures are right. */
#include <statreg/statreg.h>

/* A program's own macros may have the names of kinds. */
#define counter ?
#define gauge ?

static const char *const causes[] = {"timeout", "refused"};

STAT_GROUP(all_stats, STAT_EXPORTED(runs, .unit = "runs", .help = "Runs started"),
           STAT_AVG_EXPORTED(batch), STAT_STDDEV_EXPORTED(run_ns), STAT_DETAILED_EXPORTED(errors),
           STAT_HISTOGRAM_EXPORTED(latency), STAT_STATIC(depth), STAT_STATIC_REAL(load),
           STAT_REGION_EXPORTED(solve, .warmup = 1), STAT_PROBE(usdt_only),
           STAT_REAL_EXPORTED(joules), STAT_REAL_AVG_EXPORTED(reward),
           STAT_REAL_STDDEV_EXPORTED(loss, .decimals = 9),
           STAT_REAL_HISTOGRAM_EXPORTED(score, .unit = "seconds"));

static STAT_GLOBAL(all_stats, process_stats, "process");

/* Only a macro uses it, which must not draw a warning once the macros are disabled. */
static int minus_one(void)
{
    return -1;
}

#ifndef EVENT_FIELD
#define EVENT_FIELD runs
#endif
#ifndef DURATION_FIELD
#define DURATION_FIELD run_ns
#endif

int main(void)
{
    struct all_stats stats;
    int evaluated = 0;
    if (all_stats_init(&stats, "first") || statreg_set_details(&stats.errors, causes, 2))
        return 1;
    {
        STAT_DURATION(stats, DURATION_FIELD);
        STAT_DURATION(stats, latency, "for the probe", 2);
        STAT_EVENT(stats, EVENT_FIELD);
        STAT_EVENT(stats, runs, ++evaluated, "for the probe");
        STAT_EVENT(process_stats, batch, sizeof stats);
        STAT_EVENT(stats, errors, 1, 1);
        STAT_EVENT(stats, depth, minus_one());
        STAT_EVENT(stats, load, 0.5);
        STAT_EVENT(stats, joules, 0.5);
        STAT_EVENT(stats, joules);
        STAT_EVENT(stats, reward, -0.5F, "for the probe");
        STAT_EVENT(stats, loss, minus_one());
        STAT_DURATION(stats, score);
        STAT_IN_FLIGHT(process_stats, depth);
        STAT_IN_FLIGHT_HANDLE(&process_stats.depth);
        STAT_SCOPE("outer");
        STAT_SCOPE(causes[evaluated++]);
        STAT_REGION(&stats.solve);
        STAT_DURATION(stats, solve);
        STAT_EVENT(stats, solve, 5);
        STAT_EVENT(stats, usdt_only, &stats, 1, 2, 3, 4, 5);
    }
#ifdef STATREG_DISABLE
    bool right = evaluated == 0;
#else
    statreg_snapshot *snapshot = statreg_snapshot_new();
    struct statreg_stat runs, run_ns, load, batch, solve, inner, joules;
    bool right =
        !statreg_publish(statreg_global(), snapshot, 0) &&
        !statreg_snapshot_find(snapshot, "first/runs", &runs) && runs.value == 2 &&
        !statreg_snapshot_find(snapshot, "first/run_ns", &run_ns) && run_ns.count == 1 &&
        !statreg_snapshot_find(snapshot, "first/load", &load) && load.real == 0.5 &&
        !statreg_snapshot_find(snapshot, "first/joules", &joules) && joules.value == 1500000 &&
        !statreg_snapshot_find(snapshot, "first/solve", &solve) && solve.count == 2 &&
        !statreg_snapshot_find(snapshot, "timer/outer/refused", &inner) && inner.count == 1 &&
        !statreg_snapshot_find(snapshot, "process/batch", &batch) && batch.count == 1;
    statreg_snapshot_free(snapshot);
#endif
    all_stats_release(&stats);
    return !right;
}

#ifdef __cplusplus
namespace
{
[[maybe_unused]] void in_an_anonymous_namespace()
{
    STAT_DURATION(process_stats, run_ns);
    STAT_EVENT(process_stats, runs);
    STAT_IN_FLIGHT(process_stats, depth);
    STAT_SCOPE(__func__);
    STAT_SCOPE_WITH("with", STATREG_SCOPE_CPU | STATREG_SCOPE_FOLD);
    STAT_SCOPE_UNDER(statreg_scope_path(), "under", 0);
    STAT_REGION(&process_stats.solve);
}
} // namespace
#endif

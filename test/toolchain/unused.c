/* Probes in code that runs, and in code that a linker may collect. As C or C++. */
#include <statreg/statreg.h>

STAT_GROUP(work_stats, STAT_EXPORTED(runs), STAT_AVG_EXPORTED(run_ns), STAT_EXPORTED(retries),
           STAT_AVG_EXPORTED(retry_ns), STAT_EXPORTED(shared));
extern struct work_stats stats;

/* In C++ both files have a copy of this, of which the linker keeps one. */
#ifdef __cplusplus
#define IN_A_HEADER inline
#else
#define IN_A_HEADER static
#endif
IN_A_HEADER __attribute__((noinline)) void in_both_files(void)
{
    STAT_EVENT(stats, shared);
}

#ifdef WITH_MAIN
STAT_GLOBAL(work_stats, stats, "work");

int main(void)
{
    STAT_DURATION(stats, run_ns);
    STAT_EVENT(stats, runs);
    in_both_files();
    return 0;
}
#else
void never_called(void);
void never_called(void)
{
    STAT_SCOPE("never");
    STAT_DURATION(stats, retry_ns);
    STAT_EVENT(stats, retries);
    in_both_files();
}
#endif

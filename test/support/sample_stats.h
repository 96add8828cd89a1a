/* A group with a field of each basic kind. */
#ifndef TEST_SAMPLE_STATS_H
#define TEST_SAMPLE_STATS_H

#include "support.h"

static const char *const causes[] = {"timeout", "refused"};

STAT_GROUP(sample_stats, STAT_EXPORTED(runs, .help = "Runs started"), STAT_AVG_EXPORTED(batch),
           STAT_STDDEV_EXPORTED(run_ns, .unit = "ns", .help = "Time of a run"),
           STAT_DETAILED_EXPORTED(errors, .details = causes, .detail_count = 2), STAT_STATIC(depth),
           STAT_PROBE(usdt_only));

/* Opens a group in the fixture's registry. */
static inline void sample_stats_open(struct sample_stats *stats, const char *instance)
{
    assert_ok(sample_stats_init_in(stats, registry, instance, NULL, 0));
}

/* Gives `value` to every field, and to the detail "refused". */
static inline void sample_stats_record(const struct sample_stats *stats, int64_t value)
{
    STAT_EVENT(*stats, runs, value);
    STAT_EVENT(*stats, batch, value);
    STAT_EVENT(*stats, run_ns, value);
    STAT_EVENT(*stats, errors, value, 1);
    STAT_EVENT(*stats, depth, value);
    STAT_EVENT(*stats, usdt_only, value);
}

#endif

/* A program for a tracer to watch, as C or C++. Both of its files use the same probes. */
#ifndef TEST_PROBED_H
#define TEST_PROBED_H

#include <statreg/statreg.h>

STAT_GROUP(probed_stats, STAT_EXPORTED(runs), STAT_AVG_EXPORTED(run_ns), STAT_PROBE(usdt_only));

extern uint64_t fake_now_ns;
void fire_probes(const struct probed_stats *stats);

#endif

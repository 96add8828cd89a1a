/* As with expected.h, this uses nothing newer than the first release. */
#ifndef TEST_RACE_H
#define TEST_RACE_H

#include "expected.h"

/* Gives the sample to every field. `turn` counts a writer's samples. */
typedef void race_recorder(const struct summed_stats *stats, struct sample sample, uint64_t turn);

/*
 * Threads record into the fixture's registry while a resetting and a cumulative reader each publish
 * at least so many times. Every snapshot is checked, and so are the totals.
 */
void run_race(race_recorder *record, size_t publishes);

#endif

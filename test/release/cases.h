/* Each group of cases runs once for every ordered pair of the program's sides. */
#ifndef TEST_CASES_H
#define TEST_CASES_H

#include "side.h"
#include "support.h"

/* They are the same if the program has only one. */
extern const struct side *one, *other;

/* One of the two, in no pattern that a stat's own cycles could follow. */
const struct side *side_for(uint64_t turn);
void record_in_turn(const struct summed_stats *stats, struct sample sample, uint64_t turn);
void open_group(struct summed_stats *stats, const char *instance);
/* A block_body, which moves the fake clock by the int64_t at `ns`. */
void pass_time(void *ns);

/* The fixture, with the global registry started afresh. */
int global_setup(void **state);
#define WITH_GLOBAL(name) cmocka_unit_test_setup_teardown(name, global_setup, fixture_teardown)

/* Each gives the number of failures. */
int run_stat_cases(void);
int run_time_cases(void);
int run_thread_cases(void);
int run_probe_cases(void);

#endif

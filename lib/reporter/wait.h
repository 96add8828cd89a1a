/* Waiting with a deadline, in real time: the user may replace the library's clock. */
#ifndef SRG_REPORTER_WAIT_H
#define SRG_REPORTER_WAIT_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

uint64_t srg_monotonic_ms(void);
struct timespec srg_timespec_of_ms(uint64_t ms);

/* Sleeps a millisecond, or gives false if the deadline has passed. */
bool srg_nap_before(uint64_t deadline_ms);

#endif

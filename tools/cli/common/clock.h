/* Times and durations. */
#ifndef CLI_CLOCK_H
#define CLI_CLOCK_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

int64_t ns_of(struct timespec time);
double seconds_on(clockid_t clock);

/* In the unit that suits it, up to days, for the caller to free. */
char *duration_text(double seconds);

/* Blocks SIGINT and SIGTERM, in threads that start later too, and returns their set. */
sigset_t hold_stop_signals(void);
/* False if one of the signals came instead. */
bool rest_unless_signalled(double seconds, const sigset_t *signals);

#endif

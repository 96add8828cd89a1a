#ifndef SRG_CLOCK_H
#define SRG_CLOCK_H

#include <statreg/clock.h>

/* A reading of statreg_now that remembers which clock gave it. */
struct srg_instant {
    uint64_t ns;
    unsigned clock;
};

void srg_clock_start(void);

/* Also checks the cycle counter. May run the user's clock, so call it outside the locks. */
struct srg_instant srg_instant_now(void);

/* Never negative. If the clock was replaced in between, the time since that happened. */
uint64_t srg_elapsed(struct srg_instant from, struct srg_instant to);

/* Readings are taken outside the locks, so they may arrive out of order. */
static inline void srg_advance(struct srg_instant *instant, struct srg_instant to)
{
    if (to.clock != instant->clock || to.ns > instant->ns)
        *instant = to;
}

int64_t srg_wall_ns(void);

#endif

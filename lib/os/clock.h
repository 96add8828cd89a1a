#ifndef SRG_CLOCK_H
#define SRG_CLOCK_H

#include <statreg/clock.h>

/* A reading of statreg_now that remembers which clock gave it. */
struct srg_instant {
    uint64_t ns;
    unsigned clock;
};

void srg_clock_start(void);
/* Keeps there what another process needs to read this clock: see srg_clock_by_terms. */
void srg_clock_show_terms(uint64_t *scale, uint64_t *offset, uint64_t *raw_lead);
/* By the cycle counter unless `scale` is 0 or the mode is portable, and else by the raw clock. */
uint64_t srg_clock_by_terms(uint64_t scale, uint64_t offset, uint64_t raw_lead);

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
/* The processor time that the calling thread has used. */
uint64_t srg_thread_cpu_ns(void);

#endif

#include "reporter/wait.h"

#include "base/time_units.h"

uint64_t srg_monotonic_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / NS_PER_MS;
}

struct timespec srg_timespec_of_ms(uint64_t ms)
{
    return (struct timespec){(time_t)(ms / 1000), (long)(ms % 1000) * NS_PER_MS};
}

bool srg_nap_before(uint64_t deadline_ms)
{
    if (srg_monotonic_ms() >= deadline_ms)
        return false;
    nanosleep(&(struct timespec){.tv_nsec = NS_PER_MS}, NULL);
    return true;
}

/* Private: what the functions of clock.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

#include <time.h>

STATREG_STUB_(core, uint64_t, statreg_now, (void), ())
{
#if defined(_WIN32)
    return (uint64_t)clock() * (1000000000 / CLOCKS_PER_SEC);
#elif defined(CLOCK_MONOTONIC) || defined(TIME_UTC)
    struct timespec now = STATREG_ZERO_;
#ifdef CLOCK_MONOTONIC
    clock_gettime(CLOCK_MONOTONIC, &now);
#else
    timespec_get(&now, TIME_UTC);
#endif
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
#else
    return (uint64_t)time(NULL) * 1000000000;
#endif
}

STATREG_STUB_(core, int, statreg_set_clock, (uint64_t(*now_ns)(void *context), void *context),
              (now_ns, context))
{
    return 0;
}

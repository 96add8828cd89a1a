/* The program's own probe, with or without a semaphore, stands beside those of statreg. */
#ifdef ASK_LATE
#include "probed.h"
#define _SDT_HAS_SEMAPHORES 1 /* NOLINT(bugprone-reserved-identifier) */
#endif

#ifdef _SDT_HAS_SEMAPHORES
#include <sys/sdt.h>

__attribute__((section(".probes"), used,
               visibility("hidden"))) volatile unsigned short own_mark_semaphore;
#define OWN_MARK_ENABLED own_mark_semaphore
#else
#define OWN_MARK_ENABLED 1
#endif

#include "probed.h"

uint64_t fake_now_ns;
int64_t in_memory[2] = {0, INT64_MIN};

void fire_probes(const struct probed_stats *stats)
{
    STAT_EVENT(*stats, runs, 10, -1, in_memory[1], INT64_MAX, (char)4, 5U);
    STAT_EVENT(*stats, usdt_only, 7, 8);
    {
        STAT_DURATION(*stats, run_ns, -1, in_memory[1], INT64_MAX, (char)4, 5U);
        fake_now_ns += 250;
    }
    {
        STAT_DURATION(*stats, run_ns);
        fake_now_ns += 1;
    }
    /* The first visit takes the slow path, and the second the inlined one. */
    for (uint64_t ns = 20; ns <= 21; ns++) {
        STAT_SCOPE("inner");
        fake_now_ns += ns;
    }
    if (OWN_MARK_ENABLED)
        STAP_PROBE1(own, mark, 42);
}

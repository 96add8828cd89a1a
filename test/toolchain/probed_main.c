#include "probed.h"

static uint64_t read_fake_clock(void *context)
{
    (void)context;
    return fake_now_ns;
}

int main(void)
{
    struct probed_stats stats;
    if (probed_stats_init(&stats, "first") || statreg_set_clock(read_fake_clock, NULL))
        return 1;
    STAT_EVENT(stats, runs);
    {
        STAT_DURATION(stats, run_ns, 1, 2, 3, 4, 5);
        fake_now_ns += 100;
    }
    statreg_scope_begin("outer");
    fire_probes(&stats);
    statreg_scope_end(NULL);
    probed_stats_release(&stats);
    return 0;
}

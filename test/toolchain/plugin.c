/* A plugin that has OWN_BYTES of thread-local data. */
#include <statreg/statreg.h>

STAT_GROUP(shop, STAT_EXPORTED(orders), STAT_HISTOGRAM_EXPORTED(items));
static STAT_GLOBAL(shop, stats, "north");

#ifndef OWN_BYTES
#define OWN_BYTES 1
#endif

_Thread_local char scratch[OWN_BYTES];

void record(void);
void print(void);

void record(void)
{
    for (int i = 0; i < 100; i++) {
        STAT_SCOPE("order");
        STAT_EVENT(stats, orders);
        STAT_EVENT(stats, items, i);
        scratch[OWN_BYTES - 1]++;
    }
}

void print(void)
{
    statreg_snapshot *snapshot = statreg_snapshot_new();
    if (!statreg_publish(statreg_global(), snapshot, 0))
        statreg_snapshot_write(snapshot, STATREG_PROMETHEUS, stdout);
    statreg_snapshot_free(snapshot);
}

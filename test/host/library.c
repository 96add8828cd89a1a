/* A shared library with hidden visibility. The build names its one function. */
#include "library.h"

static STAT_GLOBAL(shared_stats, stats, "shared");

void RECORD(int64_t value)
{
    STAT_EVENT(stats, total, value);
    STAT_EVENT(stats, sizes, value);
    statreg_add(statreg_global(), "by name", value);
}

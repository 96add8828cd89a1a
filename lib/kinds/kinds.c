#include "kinds/kinds.h"

const struct srg_kind *const srg_kinds[] = {
    [STATREG_COUNTER] = &srg_counter_kind,       [STATREG_GAUGE] = &srg_gauge_kind,
    [STATREG_REAL_GAUGE] = &srg_real_gauge_kind, [STATREG_AVG] = &srg_avg_kind,
    [STATREG_STDDEV] = &srg_stddev_kind,         [STATREG_DETAILED] = &srg_detailed_kind,
    [STATREG_HISTOGRAM] = &srg_histogram_kind,   [STATREG_TIMER] = &srg_timer_kind,
    [STATREG_REGION] = &srg_region_kind,
};

const char *statreg_kind_name(enum statreg_kind kind)
{
    return (size_t)kind < sizeof srg_kinds / sizeof(void *) ? srg_kinds[kind]->name : NULL;
}

/* The kinds with decimals. Once a sample is in steps, it is recorded as the integer kind's are. */
#include "kinds/kinds.h"
#include "snapshot/decimals.h"

void statreg_record_real_slowly_(const struct statreg_handle *handle, int64_t bits,
                                 intptr_t mirror_offset)
{
    const struct statreg_entry *entry = handle->entry_;
    int64_t steps = 0;
    if (!entry || srg_steps_of(bits, srg_entry_options(entry)->decimals, &steps))
        statreg_record_slowly_(handle, steps, 0, mirror_offset);
    else
        srg_drop(srg_entry_registry(entry), SRG_DROP_OUT_OF_RANGE, 1);
}

int statreg_real_counter_open(statreg_real_counter *counter, statreg_registry *registry,
                              const char *name, const struct statreg_options *options)
{
    return srg_open_handle(&counter->handle, registry, STATREG_REAL_COUNTER, name, options);
}

int statreg_real_avg_open(statreg_real_avg *avg, statreg_registry *registry, const char *name,
                          const struct statreg_options *options)
{
    return srg_open_handle(&avg->handle, registry, STATREG_REAL_AVG, name, options);
}

int statreg_real_stddev_open(statreg_real_stddev *stddev, statreg_registry *registry,
                             const char *name, const struct statreg_options *options)
{
    return srg_open_handle(&stddev->handle, registry, STATREG_REAL_STDDEV, name, options);
}

int statreg_real_histogram_open(statreg_real_histogram *histogram, statreg_registry *registry,
                                const char *name, const struct statreg_options *options)
{
    return srg_open_handle(&histogram->handle, registry, STATREG_REAL_HISTOGRAM, name, options);
}

/* The end of a STAT_REGION, which is a span of the trace too. */
#include <statreg/region.h>

#include "kinds/kinds.h"
#include "trace/recorder.h"

void statreg_region_leave_(const struct statreg_visit_ *visit)
{
    const struct statreg_entry *entry = visit->region->handle.entry_;
    if (!entry || statreg_switches_() & STATREG_PAUSED_)
        return;
    uint64_t ns = srg_between(entry->state->registry, visit->start, statreg_start_time_());
    srg_record_region(entry, (int64_t)ns, 0);
    srg_trace_span(srg_entry_text(entry), visit->start, ns);
}

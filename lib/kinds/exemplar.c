#include <string.h>

#include "base/error.h"
#include "kinds/kinds.h"
#include "os/clock.h"
#include "registry/exemplars.h"
#include "snapshot/decimals.h"

static int keep_exemplar(const struct statreg_entry *entry, int64_t value, const char *trace_id,
                         const char *span_id)
{
    if (!entry || value < 0 || !trace_id || !*trace_id)
        return 0;
    span_id = span_id ? span_id : "";
    if (!srg_is_id(trace_id, STATREG_MAX_TRACE_ID) || !srg_is_id(span_id, STATREG_MAX_SPAN_ID))
        return srg_fail(-EINVAL, "a trace id is up to 64 characters of printable ASCII, "
                                 "and a span id up to 32");
    struct statreg_exemplar exemplar = {.value = value, .time_ns = srg_wall_ns()};
    memcpy(exemplar.trace_id, trace_id, strlen(trace_id) + 1);
    memcpy(exemplar.span_id, span_id, strlen(span_id) + 1);
    return srg_exemplar_offer(entry->state, &exemplar) ? 0 : srg_no_memory();
}

int statreg_histogram_record_exemplar(const statreg_histogram *histogram, int64_t sample,
                                      const char *trace_id, const char *span_id)
{
    statreg_histogram_record(histogram, sample);
    return keep_exemplar(histogram->handle.entry_, sample, trace_id, span_id);
}

int statreg_real_histogram_record_exemplar(const statreg_real_histogram *histogram, double sample,
                                           const char *trace_id, const char *span_id)
{
    const struct statreg_entry *entry = histogram->handle.entry_;
    int64_t steps;
    statreg_real_histogram_record(histogram, sample);
    return entry && srg_steps_of(statreg_real_bits_(sample), srg_entry_options(entry)->decimals,
                                 &steps)
               ? keep_exemplar(entry, steps, trace_id, span_id)
               : 0;
}

/* The trace sink. */
#ifndef SRG_TIMELINE_SPANS_H
#define SRG_TIMELINE_SPANS_H

#include <statreg/timeline.h>

/* Keeps what one call's records say of named entities. Takes the timelines' lock if they say any.
 */
void srg_spans_declare(const statreg_timeline *timeline, const struct statreg_record *records,
                       size_t count);

void srg_spans_record(statreg_execution execution, uint64_t end_ns);

#endif

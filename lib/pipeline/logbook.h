/*
 * Which pipelines a trace log's file must describe: those that exist, and those that were freed
 * while their last events could still go to that file. So each log has a logbook, in which a
 * pipeline leaves its description as it is freed.
 */
#ifndef SRG_PIPELINE_LOGBOOK_H
#define SRG_PIPELINE_LOGBOOK_H

#include <statreg/pipeline.h>

#include "export/output.h"

struct srg_logbook;

/* Once it is whole, and before it is taken apart. The second ignores one that was never listed. */
void srg_list_pipeline(statreg_pipeline *pipeline);
void srg_unlist_pipeline(statreg_pipeline *pipeline);

/* NULL if out of memory. A forked child must not use or free its parent's. */
struct srg_logbook *srg_logbook_new(void);
void srg_logbook_free(struct srg_logbook *logbook);

/* How many freed pipelines it has been given, forgotten ones included. */
uint64_t srg_logbook_count(const struct srg_logbook *logbook);
/* Forgets the first `count` of those. */
void srg_logbook_forget(struct srg_logbook *logbook, uint64_t count);

/* Describes the pipelines that it holds and those that exist. `out` must not block. */
void srg_logbook_write(const struct srg_logbook *logbook, struct srg_output *out);

#endif

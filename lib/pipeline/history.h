/* The latest stamps of one stream, by timestamp. Any threads may put and find, and none waits. */
#ifndef SRG_PIPELINE_HISTORY_H
#define SRG_PIPELINE_HISTORY_H

#include <statreg/pipeline.h>

struct srg_history;

/* NULL without memory. free(3) frees it. */
struct srg_history *srg_history_new(size_t size);
void srg_history_put(struct srg_history *history, int64_t timestamp, statreg_stamp stamp);
bool srg_history_find(const struct srg_history *history, int64_t timestamp, statreg_stamp *stamp);

#endif

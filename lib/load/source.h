/* The sources that are not text: each reading gives their totals as they then are. */
#ifndef SRG_LOAD_SOURCE_H
#define SRG_LOAD_SOURCE_H

#include <statreg/live.h>
#include <statreg/load.h>

#include "fault.h"

#define SRG_INCOMPLETE_CAUSE "a process ran out of space for its live file, so stats are missing"

struct srg_source {
    enum statreg_source_type type;
    statreg_live *live; /* NULL while its process is still making it */
    int64_t time_ns;    /* of the last snapshot */
    bool has_ended;
    bool is_at_end; /* the last call gave a snapshot, so the next gives none */
};

int srg_source_open(struct srg_source *source, const char *name);
/* As statreg_log_next. A warning that it sets is of this reading alone. */
int srg_source_next(struct srg_source *source, const char *name, statreg_snapshot *out,
                    struct srg_warning *warning);
void srg_source_close(struct srg_source *source);

int srg_load_url(const char *url, statreg_snapshot *out, struct srg_warning *warning);

/* Passes on what the core said of a live file, made safe to print. */
int srg_load_fail_live(int error);

#endif

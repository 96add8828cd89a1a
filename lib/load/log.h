#ifndef SRG_LOAD_LOG_H
#define SRG_LOAD_LOG_H

#include <statreg/load.h>

#include "frame.h"

struct statreg_log {
    FILE *stream;
    bool owns_stream;
    struct srg_frame frame;
    size_t checked_size; /* an unfinished text of this size has no other fault */
    char warning[SRG_MESSAGE_SIZE];
    char path[];
};

/* Refuses the log's unfinished text for being that. */
int srg_log_refuse_cut(const statreg_log *log);

#endif

#ifndef SRG_LOAD_LOG_H
#define SRG_LOAD_LOG_H

#include "document.h"
#include "frame.h"
#include "source.h"

/* Each sort is told apart, so that many of one cannot hide another. */
enum {
    SRG_WARN_DAMAGED,
    SRG_WARN_MENDED,
    SRG_WARN_RESTART,
    SRG_WARN_OVERLAP,
    SRG_WARN_CHANGED,
    SRG_WARN_ASSUMED,
    SRG_WARN_UNFINISHED,
    SRG_WARN_SOURCE,
    SRG_WARNING_SORTS,
};

struct statreg_log {
    struct srg_source source;
    FILE *stream; /* NULL unless the source is text */
    bool owns_stream;
    struct srg_frame frame;
    struct srg_document document;
    struct srg_warning warnings[SRG_WARNING_SORTS];
    char message[SRG_MESSAGE_SIZE]; /* that spells them */
    char path[];
};

void srg_log_spell_warnings(statreg_log *log);

#endif

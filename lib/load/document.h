/*
 * One top-level object. Its members may come in any order, so it is read both as a snapshot and as
 * a timer file, each with its own first fault, until its end shows which it is.
 */
#ifndef SRG_LOAD_DOCUMENT_H
#define SRG_LOAD_DOCUMENT_H

#include "parser.h"
#include "stat.h"
#include "timers.h"

enum srg_role {
    SRG_UNUSED,
    SRG_ROOT,
    SRG_STATS,
    SRG_STAT,
    SRG_CHILDREN,
    SRG_CHILD,
    SRG_GAUGES,
    SRG_GAUGE,
    SRG_METADATA,
    SRG_DATUM,
};

struct srg_document {
    struct srg_fault *fault; /* the parser's */
    struct {
        enum srg_role role;
        struct srg_position start;
    } open[STATREG_LOAD_MAX_DEPTH + 1];
    struct srg_stats stats;
    struct srg_timers timers;
    struct srg_store *result; /* one of theirs, once the object has ended well */
};

/* Makes a zeroed document the parser's reader. */
void srg_document_attach(struct srg_document *document, struct srg_parser *parser);

/* Frees its memory, and readies it for another object. */
void srg_document_clear(struct srg_document *document);

/* Whether the library writes a member of this name at the top of a snapshot. */
bool srg_is_snapshot_member(const char *name);

#endif

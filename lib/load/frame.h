/*
 * Finds where each snapshot in a stream starts and ends, and passes its text to the parser. It
 * leaves the stream just after that, and can stop and go on at any byte.
 */
#ifndef SRG_LOAD_FRAME_H
#define SRG_LOAD_FRAME_H

#include <stdio.h>

#include "parser.h"

enum srg_frame_end {
    SRG_FRAME_DRY,     /* the stream has no more for now, or has failed */
    SRG_FRAME_WHOLE,   /* the braces have closed */
    SRG_FRAME_DAMAGED, /* by a crash; the parser's fault says how */
    SRG_FRAME_REFUSED, /* the parser's fault says why */
};

enum srg_frame_state {
    SRG_BETWEEN,
    SRG_INSIDE,
    SRG_SKIPPING, /* the rest of a text that was damaged or refused */
};

struct srg_frame {
    struct srg_parser parser;
    enum srg_frame_state state;
    enum srg_frame_end end;
    struct srg_position start;

    bool is_file; /* a regular one */
    char *buffer;
    size_t room;
    char *text; /* in the buffer, which the parser has yet to get */
    size_t size;
    size_t ahead;     /* bytes after the text that have been read, but not looked at */
    size_t passed;    /* bytes of the snapshot before that */
    char last_passed; /* but for blanks */

    size_t depth; /* in braces */
    bool in_string, escaped;
    int mark_bytes; /* of a byte order mark, seen so far */
    size_t zeros;

    /* How much of a snapshot's opening the text ends with, and where that starts. */
    size_t matched, opening_at;
    size_t held_at; /* where it starts together with any parts of openings just before it */
};

/* After any end but SRG_FRAME_DRY, clear the parser before the next call. */
enum srg_frame_end srg_frame_read(struct srg_frame *frame, FILE *stream);

/* Of the unfinished snapshot, so far. */
static inline size_t srg_frame_length(const struct srg_frame *frame)
{
    return frame->passed + frame->size;
}

#endif

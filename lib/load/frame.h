/* Cuts a stream into the texts of its snapshots, and can stop and go on at any byte. */
#ifndef SRG_LOAD_FRAME_H
#define SRG_LOAD_FRAME_H

#include <stdio.h>

#include "fault.h"
#include "scan.h"

enum srg_frame_end {
    SRG_FRAME_WHOLE,   /* the brackets have closed */
    SRG_FRAME_CUT,     /* they have not, and another object starts a line */
    SRG_FRAME_BROKEN,  /* the last byte cannot be where it is */
    SRG_FRAME_DRY,     /* the stream has no more for now, or has failed */
    SRG_FRAME_FOREIGN, /* the first byte starts no object */
    SRG_FRAME_TOO_LARGE,
    SRG_FRAME_TOO_DEEP,
    SRG_FRAME_NO_MEMORY,
};

struct srg_frame {
    char *text;
    size_t size, room;
    struct srg_place start, next; /* of the text, and of the stream's next byte */
    struct srg_scan scan;
    int first;      /* byte, which a foreign text does not keep */
    int mark_bytes; /* of a byte order mark, seen so far */
    bool lost;      /* passing over the rest of a refused text */
};

/* Adds to the text until it ends in one of these ways. */
enum srg_frame_end srg_frame_read(struct srg_frame *frame, FILE *stream);

/* Forgets the text. If it was `refused`, the next starts at a brace that starts a line. */
void srg_frame_restart(struct srg_frame *frame, bool refused);

struct srg_place srg_frame_place(const struct srg_frame *frame, size_t offset);

#endif

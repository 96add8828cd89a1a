/* Writing to a file, pipe or socket that other writers share, without ever blocking for long. */
#ifndef SRG_REPORTER_STREAM_H
#define SRG_REPORTER_STREAM_H

#include "os/descriptor.h"

/* Zeroed, it is closed. */
struct srg_stream {
    statreg_descriptor own;
    bool borrowed; /* it is the host's descriptor `number`, and not `own` */
    int number;
    struct stat status; /* of the file that was chosen last */

    bool has_turn;
    struct srg_stream *next_with_turn;
};

/* These give -errno with no explanation. */

/* Its number, or -EBADF if that now stands for another file. */
int srg_stream_get(const struct srg_stream *stream);

/* Keeps out the other sinks of every process, until the turn ends. -EAGAIN at the deadline. */
int srg_stream_begin_turn(struct srg_stream *stream, uint64_t deadline_ms);
void srg_stream_end_turn(struct srg_stream *stream);

/* Whether a write would do something now, if only to fail. */
bool srg_stream_has_room(const struct srg_stream *stream);

/* Writes from text[*sent] on, and advances *sent. -EAGAIN if nothing goes for `patience_ms`. */
int srg_stream_write(const struct srg_stream *stream, const char *text, size_t size, size_t *sent,
                     unsigned patience_ms);

#endif

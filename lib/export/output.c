#include "export/output.h"

#include <errno.h>
#include <stdlib.h>

#include "base/error.h"

void srg_output_start(struct srg_output *out, FILE *stream)
{
    out->stream = stream;
    out->error = 0;
    out->start = out->next = out->buffer;
    out->end = out->buffer + SRG_OUTPUT_SIZE;
}

void srg_output_free(struct srg_output *out)
{
    if (out->start != out->buffer)
        free(out->start);
}

/*
 * glibc's fwrite can claim success on a line-buffered stream that failed. The error flag shows
 * that, and errno tells it from a flag that an earlier call left set.
 */
static void note_result(struct srg_output *out, bool succeeded)
{
    if (!succeeded || (errno && ferror(out->stream)))
        out->error = errno ? -errno : -EIO;
}

static void write_through(struct srg_output *out, const char *bytes, size_t size)
{
    if (out->error)
        return;
    errno = 0;
    note_result(out, fwrite(bytes, 1, size, out->stream) == size);
}

static void drain(struct srg_output *out)
{
    write_through(out, out->start, srg_output_size(out));
    out->next = out->start;
}

static void grow_output(struct srg_output *out, size_t more)
{
    size_t size = srg_output_size(out), room = size + size / 2 + more;
    bool is_first = out->start == out->buffer;
    char *start = out->error ? NULL : realloc(is_first ? NULL : out->start, room);

    if (!start) {
        out->error = -ENOMEM;
        out->next = out->start;
        return;
    }
    out->start = is_first ? memcpy(start, out->buffer, size) : start;
    out->next = start + size;
    out->end = start + room;
}

void srg_output_make_room(struct srg_output *out, size_t size)
{
    if (out->stream)
        drain(out);
    else
        grow_output(out, size);
}

void srg_output_spill(struct srg_output *out, const char *bytes, size_t size)
{
    srg_output_make_room(out, size);
    if (size > srg_output_room(out))
        write_through(out, bytes, size);
    else
        out->next = mempcpy(out->next, bytes, size);
}

static int result_of_output(const struct srg_output *out)
{
    return out->error ? srg_fail(out->error, "writing to the stream failed") : 0;
}

int srg_output_hand_over(struct srg_output *out)
{
    drain(out);
    return result_of_output(out);
}

int srg_output_finish(struct srg_output *out)
{
    if (srg_output_hand_over(out) == 0) {
        errno = 0;
        note_result(out, fflush(out->stream) == 0);
    }
    return result_of_output(out);
}

#include "export/output.h"

#include <errno.h>

#include "base/error.h"

void srg_output_start(struct srg_output *out, FILE *stream)
{
    out->stream = stream;
    out->error = 0;
    out->next = out->buffer;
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

void srg_output_drain(struct srg_output *out)
{
    write_through(out, out->buffer, (size_t)(out->next - out->buffer));
    out->next = out->buffer;
}

void srg_output_spill(struct srg_output *out, const char *bytes, size_t size)
{
    srg_output_drain(out);
    if (size > SRG_OUTPUT_SIZE)
        write_through(out, bytes, size);
    else
        out->next = mempcpy(out->next, bytes, size);
}

static int result_of(const struct srg_output *out)
{
    return out->error ? srg_fail(out->error, "writing to the stream failed") : 0;
}

int srg_output_hand_over(struct srg_output *out)
{
    srg_output_drain(out);
    return result_of(out);
}

int srg_output_finish(struct srg_output *out)
{
    if (srg_output_hand_over(out) == 0) {
        errno = 0;
        note_result(out, fflush(out->stream) == 0);
    }
    return result_of(out);
}

/* Stepping through a file's snapshots. */
#include "log.h"

#include <stdlib.h>
#include <string.h>

#include "document.h"

static statreg_log *fail_to_open(int error, const char *path)
{
    if (path)
        srg_load_fail(-error, path, NULL, strerror(error));
    else
        statreg_fail(-error, "the path is NULL");
    return NULL;
}

statreg_log *statreg_log_open(const char *path, FILE *stream)
{
    if (!path)
        return fail_to_open(EFAULT, NULL);
    size_t path_size = strlen(path) + 1;
    statreg_log *log = calloc(1, sizeof *log + path_size);
    if (!log)
        return fail_to_open(ENOMEM, path);
    memcpy(log->path, path, path_size);
    log->frame.next = (struct srg_place){1, 1};
    log->owns_stream = !stream;
    if ((log->stream = stream ? stream : fopen(path, "re")))
        return log;
    int error = errno;
    free(log);
    return fail_to_open(error, path);
}

void statreg_log_close(statreg_log *log)
{
    if (!log)
        return;
    if (log->owns_stream)
        fclose(log->stream);
    free(log->frame.text);
    free(log);
}

const char *statreg_log_warning(const statreg_log *log)
{
    return log && log->warning[0] ? log->warning : NULL;
}

static int fail_with(const statreg_log *log, const struct srg_fault *fault)
{
    struct srg_place place = srg_frame_place(&log->frame, fault->offset);
    return srg_load_fail(fault->error, log->path, &place, fault->cause);
}

int srg_log_refuse_cut(const statreg_log *log)
{
    struct srg_fault fault = {0};
    srg_refuse(&fault, "the snapshot that starts here is cut short, after %zu bytes",
               log->frame.size);
    return fail_with(log, &fault);
}

/* Gives 0 if all that is wrong with the text is that it stops. */
static int check_unfinished(const statreg_log *log)
{
    struct srg_cursor cursor = {.text = log->frame.text, .size = log->frame.size};

    while (srg_is_blank(cursor.text[cursor.size - 1]))
        cursor.size--;
    return srg_cursor_check(&cursor) && !cursor.ran_out ? fail_with(log, &cursor.fault) : 0;
}

/* A line that was cut after a bracket or a comma takes the next line for one of its values. */
static bool holds_later_line(const struct srg_frame *frame)
{
    static const char start[] = "\n{\"format\":";
    return memmem(frame->text, frame->size, start, strlen(start));
}

static int reach_end(statreg_log *log)
{
    const struct srg_frame *frame = &log->frame;

    if (frame->size != log->checked_size) {
        int error = holds_later_line(frame) ? srg_log_refuse_cut(log) : check_unfinished(log);
        if (error)
            return error;
        log->checked_size = frame->size;
    }
    if (frame->size > 0)
        srg_message_spell(log->warning, log->path, &frame->start,
                          "the last snapshot is cut short, and was left out");
    return srg_load_fail(-ENODATA, log->path, NULL, "there are no more snapshots");
}

static const char *name_foreign(int first_byte)
{
    switch (first_byte) {
    case 0xfe:
    case 0xff:
        return "the text seems to be UTF-16; save it as UTF-8";
    case 0x1f:
        return "the file seems to be compressed; unpack it first";
    case '[':
        return "a snapshot or a timer file is a JSON object, not an array";
    default:
        return "not a JSON snapshot or a timer file, which start with '{'";
    }
}

static int read_text(statreg_log *log, enum srg_frame_end end, statreg_snapshot *out)
{
    struct srg_cursor cursor = {.text = log->frame.text, .size = log->frame.size};
    struct srg_fault *fault = &cursor.fault;
    int error;

    switch (end) {
    case SRG_FRAME_WHOLE:
        if (srg_read_document(&cursor, out) == 0)
            return 0;
        break;
    case SRG_FRAME_CUT:
        return (error = check_unfinished(log)) ? error : srg_log_refuse_cut(log);
    case SRG_FRAME_BROKEN:
        srg_cursor_check(&cursor);
        break;
    case SRG_FRAME_DRY:
        return reach_end(log);
    case SRG_FRAME_FOREIGN:
        srg_refuse(fault, "%s", name_foreign(log->frame.first));
        break;
    case SRG_FRAME_TOO_LARGE:
        srg_refuse_as(fault, -EFBIG, "the snapshot is larger than the limit of %zu MiB",
                      STATREG_LOAD_MAX_BYTES >> 20);
        break;
    case SRG_FRAME_TOO_DEEP:
        fault->offset = cursor.size - 1;
        srg_refuse_as(fault, -EFBIG, "arrays and objects nest deeper than the limit of %d",
                      STATREG_LOAD_MAX_DEPTH);
        break;
    case SRG_FRAME_NO_MEMORY:
        srg_out_of_memory(fault);
        break;
    }
    return fail_with(log, fault);
}

int statreg_log_next(statreg_log *log, statreg_snapshot *out)
{
    if (!log || !out)
        return statreg_fail(-EFAULT, "the log or the snapshot is NULL");
    log->warning[0] = '\0';
    clearerr(log->stream);
    errno = 0;
    enum srg_frame_end end = srg_frame_read(&log->frame, log->stream);
    int error = errno ? errno : EIO;
    if (end == SRG_FRAME_DRY && ferror(log->stream))
        return srg_load_fail(-error, log->path, NULL, strerror(error));

    error = read_text(log, end, out);
    if (error != -ENODATA) {
        srg_frame_restart(&log->frame, error != 0);
        log->checked_size = 0;
    }
    return error;
}

/* Stepping through a file's snapshots. */
#include "log.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static statreg_log *fail_to_open(int error, const char *path)
{
    if (path)
        srg_load_fail_file(path, -error, strerror(error));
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
    log->frame.parser.position = (struct srg_position){1, 1};
    srg_document_attach(&log->document, &log->frame.parser);
    log->source.type = stream ? STATREG_SOURCE_TEXT : statreg_source_type_of(path);
    if (log->source.type != STATREG_SOURCE_TEXT) {
        if (srg_source_open(&log->source, path) == 0)
            return log;
        free(log);
        return NULL;
    }
    log->owns_stream = !stream;
    if ((log->stream = stream ? stream : fopen(path, "re"))) {
        struct stat status;
        int fd = fileno(log->stream);
        log->frame.is_file = fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
        return log;
    }
    int error = errno;
    free(log);
    return fail_to_open(error, path);
}

static void forget_snapshot(statreg_log *log)
{
    srg_parser_clear(&log->frame.parser);
    srg_document_clear(&log->document);
}

void statreg_log_close(statreg_log *log)
{
    if (!log)
        return;
    if (log->owns_stream)
        fclose(log->stream);
    srg_source_close(&log->source);
    forget_snapshot(log);
    free(log->frame.buffer);
    free(log);
}

const char *statreg_log_warning(const statreg_log *log)
{
    return log && log->message[0] ? log->message : NULL;
}

bool statreg_log_has_ended(const statreg_log *log)
{
    return log && log->source.has_ended;
}

void srg_log_spell_warnings(statreg_log *log)
{
    srg_warnings_spell(log->message, log->path, log->warnings, SRG_WARNING_SORTS);
}

static int reach_end(statreg_log *log)
{
    int error = errno ? errno : EIO;

    if (ferror(log->stream))
        return srg_load_fail_file(log->path, -error, strerror(error));
    if (log->frame.state == SRG_INSIDE)
        srg_warn(&log->warnings[SRG_WARN_UNFINISHED], log->frame.start,
                 "the last snapshot is cut short, and was left out");
    return srg_load_fail_file(log->path, -ENODATA, "there are no more snapshots");
}

static int take_snapshot(statreg_log *log, statreg_snapshot *out)
{
    struct srg_store *store = log->document.result;
    struct srg_warning *mended = &log->warnings[SRG_WARN_MENDED];

    store->fault.position = log->frame.start;
    if (srg_store_finish(store, out) != 0)
        return srg_load_fail(log->path, &store->fault);
    if (mended->count == 0)
        mended->first = store->warning.first;
    mended->count += store->warning.count;
    return 0;
}

static int read_snapshot(statreg_log *log, statreg_snapshot *out)
{
    const struct srg_fault *fault = &log->frame.parser.fault;
    enum srg_frame_end end;

    clearerr(log->stream);
    errno = 0;
    while ((end = srg_frame_read(&log->frame, log->stream)) == SRG_FRAME_DAMAGED) {
        srg_warn(&log->warnings[SRG_WARN_DAMAGED], fault->position, "%s, and was left out",
                 fault->cause);
        forget_snapshot(log);
    }
    if (end == SRG_FRAME_DRY)
        return reach_end(log);
    int error = end == SRG_FRAME_WHOLE ? take_snapshot(log, out) : srg_load_fail(log->path, fault);
    forget_snapshot(log);
    return error;
}

int statreg_log_next(statreg_log *log, statreg_snapshot *out)
{
    if (!log || !out)
        return statreg_fail(-EFAULT, "the log or the snapshot is NULL");
    log->warnings[SRG_WARN_UNFINISHED].count = 0;
    int error = log->stream ? read_snapshot(log, out)
                            : srg_source_next(&log->source, log->path, out,
                                              &log->warnings[SRG_WARN_SOURCE]);
    srg_log_spell_warnings(log);
    return error;
}

/* The sinks that replace a file: one that the user names, or one of their own in a directory. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "live/file.h"
#include "os/system.h"
#include "reporter/replace.h"
#include "reporter/sink.h"
#include "reporter/textfile.h"

static char *temporary_name(const struct srg_sink *sink)
{
    return srg_format_path("%s.%016" PRIx64 ".tmp", sink->path, srg_unique_bits());
}

static int replace_file(struct srg_sink *sink, const char *text, size_t size)
{
    char *temporary = temporary_name(sink);
    int error =
        temporary ? srg_replace_file(&sink->file, sink->path, temporary, text, size) : -ENOMEM;
    free(temporary);
    return error;
}

static int write_file_sink(struct srg_sink *sink, const char *text, size_t size)
{
    if (!sink->textfile_name)
        return replace_file(sink, text, size);
    char *labelled = NULL;
    FILE *stream = open_memstream(&labelled, &size);
    if (!stream)
        return srg_no_memory();
    srg_label_own_series(stream, text, sink->textfile_name);
    bool failed = ferror(stream);
    failed |= fclose(stream) != 0 || !labelled;
    int error = failed ? srg_no_memory() : replace_file(sink, labelled, size);
    free(labelled);
    return error;
}

/* Writing the sink's snapshot, which is still empty, shows whether the format exists. */
static int check_format(const struct srg_sink *sink)
{
    char room[1];
    FILE *stream = fmemopen(room, sizeof room, "w");
    if (!stream)
        return srg_no_memory();
    int error = statreg_snapshot_write(sink->snapshot, sink->format, stream);
    fclose(stream);
    return error == -EINVAL ? error : 0;
}

/* A rename would replace the link itself. Unlike realpath, stat obeys the rules for unsafe links.
 */
static int follow_link(struct srg_sink *sink)
{
    struct stat status, stream;
    if (lstat(sink->path, &status) != 0 || !S_ISLNK(status.st_mode))
        return 0;
    if (stat(sink->path, &status) != 0 || !S_ISREG(status.st_mode))
        return srg_fail(-EINVAL, "the link to replace does not lead to a regular file");
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++)
        if (fstat(number, &stream) == 0 && srg_same_file(&stream, &status))
            return srg_fail(-EINVAL,
                            "a standard stream cannot be replaced; JSON Lines can go there");
    char *target = realpath(sink->path, NULL);
    if (!target)
        return srg_fail(-errno, "the link to replace cannot be followed");
    free(sink->path);
    sink->path = target;
    return 0;
}

static bool is_textfile(const struct statreg_sink *options)
{
    const char *extension = strrchr(options->target, '.');
    return (options->format == STATREG_PROMETHEUS || options->format == STATREG_OPENMETRICS) &&
           extension && strcmp(extension, ".prom") == 0;
}

static int open_file_sink(struct srg_sink *sink, const struct statreg_sink *options)
{
    sink->format = options->format;
    int error = check_format(sink);
    if (error || (error = srg_sink_set_path(sink, options->target)))
        return error;
    if (is_textfile(options) && !(sink->textfile_name = strdup(strrchr(sink->path, '/') + 1)))
        return srg_no_memory();
    if ((error = follow_link(sink)))
        return error;
    char *temporary = temporary_name(sink);
    error = temporary ? srg_check_replaceable(&sink->file, sink->path, temporary) : -ENOMEM;
    free(temporary);
    return error;
}

/* Without the lock, each report would pass for the final totals of another worker. */
static int keep_file_lock(struct srg_sink *sink)
{
    int error = srg_lock_file_keep(&sink->lock, SRG_PATIENCE_MS);
    if (error == -EBUSY || error == -ENOLCK)
        return srg_fail(error, "a file in the directory to report into cannot be locked");
    return error ? srg_fail(error, "the directory to report into is missing or not writable") : 0;
}

static int write_to_directory(struct srg_sink *sink, const char *text, size_t size)
{
    int error = keep_file_lock(sink);
    return error ? error : replace_file(sink, text, size);
}

/* Half of them tell readers which live file, if any, has the same figures. */
static uint64_t worker_bits(const struct srg_sink *sink)
{
    uint64_t own = srg_unique_bits(), live = own;
    if (sink->is_global)
        srg_live_get_random(&live);
    return (live >> 32 << 32) | (uint32_t)own;
}

/* The lock is taken before the first report and let go after the last. */
static int open_directory(struct srg_sink *sink, const struct statreg_sink *options)
{
    int error = srg_sink_set_path(sink, options->target);
    if (error)
        return error;
    char *directory = sink->path;
    uint64_t bits = worker_bits(sink);
    sink->format = STATREG_JSON;
    sink->path = srg_format_path("%s/%d-%016" PRIx64 ".json", directory, getpid(), bits);
    sink->lock.path = srg_format_path("%s/%d-%016" PRIx64 ".lock", directory, getpid(), bits);
    sink->lock.flags = O_NOFOLLOW;
    free(directory);
    return sink->path && sink->lock.path ? keep_file_lock(sink) : -ENOMEM;
}

const struct srg_sink_type srg_file_sink = {
    .name = "file", .totals = true, .open = open_file_sink, .write = write_file_sink};
const struct srg_sink_type srg_directory_sink = {
    .name = "directory", .totals = true, .open = open_directory, .write = write_to_directory};

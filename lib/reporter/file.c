/* The sinks that replace a file: one that the user names, or one of their own in a directory. */
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "reporter/sink.h"

/* Spells `start`, `middle`, 16 random hex digits and `end`. */
static int unique_path(char path[PATH_MAX], const char *start, const char *middle, const char *end)
{
    uint64_t bits;
    if (getrandom(&bits, sizeof bits, 0) < 0)
        return srg_fail(-errno, "the system gave no random bits for a file's name");
    if (snprintf(path, PATH_MAX, "%s%s%016" PRIx64 "%s", start, middle, bits, end) >= PATH_MAX)
        return srg_fail(-ENAMETOOLONG, "the sink's path is too long");
    return 0;
}

int srg_replace_file(const char *path, const char *temporary, const char *text, size_t size)
{
    int fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return srg_fail(-errno, "the reporter cannot create a file beside the one to replace");
    int error = srg_write_rest(fd, text, size, &(size_t){0});
    if (close(fd) != 0 && !error)
        error = -errno;
    if (!error && rename(temporary, path) != 0)
        error = -errno;
    if (!error)
        return 0;
    unlink(temporary);
    return srg_fail(error, "the reporter cannot write or replace its file");
}

static int replace_file(struct srg_sink *sink, const char *text, size_t size)
{
    char temporary[PATH_MAX];
    int error = unique_path(temporary, sink->path, ".", ".tmp");
    return error ? error : srg_replace_file(sink->path, temporary, text, size);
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

static int open_file(struct srg_sink *sink, const struct statreg_sink *options)
{
    char temporary[PATH_MAX];
    sink->format = options->format;
    int error = check_format(sink);
    if (error || (error = srg_sink_set_path(sink, options->target)) ||
        (error = unique_path(temporary, sink->path, ".", ".tmp")))
        return error;
    /* A rename would put a file in the place of a device or a link, such as /dev/stdout. */
    struct stat status;
    if (lstat(sink->path, &status) == 0 && !S_ISREG(status.st_mode))
        return srg_fail(-EINVAL, "the file to replace is not a regular file");
    if (faccessat(AT_FDCWD, dirname(temporary), W_OK | X_OK, AT_EACCESS) != 0)
        return srg_fail(-errno, "the directory of the file to replace is missing or not writable");
    return 0;
}

static bool holds_lock(const struct srg_sink *sink)
{
    struct stat status;
    return sink->file.link && (fstat(sink->file.fd, &status) != 0 || status.st_nlink > 0);
}

/*
 * Whoever tidies the directory may remove the lock file before it is locked. Without one, each
 * report would pass for the final totals of another worker.
 */
static int keep_lock(struct srg_sink *sink)
{
    while (!holds_lock(sink)) {
        srg_descriptor_close(&sink->file);
        int error =
            srg_descriptor_open(&sink->file, sink->lock_path, O_WRONLY | O_CREAT | O_NOFOLLOW);
        if (error)
            return srg_fail(error, "the directory to report into is missing or not writable");
        if (flock(sink->file.fd, LOCK_EX) != 0 && (error = -errno)) {
            srg_descriptor_close(&sink->file);
            if (error != -EINTR)
                return srg_fail(error, "a file in the directory to report into cannot be locked");
        }
    }
    return 0;
}

static int write_to_directory(struct srg_sink *sink, const char *text, size_t size)
{
    int error = keep_lock(sink);
    return error ? error : replace_file(sink, text, size);
}

/* The lock is taken before the first report and let go after the last. */
static int open_directory(struct srg_sink *sink, const struct statreg_sink *options)
{
    char path[PATH_MAX], pid[32];
    snprintf(pid, sizeof pid, "/%d-", getpid());
    int error = srg_sink_set_path(sink, options->target);
    if (error || (error = unique_path(path, sink->path, pid, ".json")))
        return error;
    sink->format = STATREG_JSON;
    free(sink->path);
    if (!(sink->path = strdup(path)))
        return srg_no_memory();

    memcpy(strrchr(path, '.'), ".lock", sizeof ".lock");
    if (!(sink->lock_path = strdup(path)))
        return srg_no_memory();
    return keep_lock(sink);
}

const struct srg_sink_type srg_file_sink = {
    .name = "file", .totals = true, .open = open_file, .write = replace_file};
const struct srg_sink_type srg_directory_sink = {
    .name = "directory", .totals = true, .open = open_directory, .write = write_to_directory};

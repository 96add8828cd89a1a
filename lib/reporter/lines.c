/* The sink that appends JSON Lines. It opens its file for each line, so the file can be rotated. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "reporter/sink.h"

/* Gives a descriptor or -errno. It does not block, since a FIFO may have no reader. */
static int open_to_append(const struct srg_sink *sink)
{
    int fd =
        open(sink->path, O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0666);
    return fd < 0 ? srg_fail(-errno, "the JSON Lines file cannot be opened for appending") : fd;
}

/* Removes the last `size` bytes written, unless this is a pipe or another writer has followed. */
static bool take_back(int fd, size_t size)
{
    struct stat status;
    off_t end = lseek(fd, 0, SEEK_CUR);
    return end >= (off_t)size && fstat(fd, &status) == 0 && status.st_size == end &&
           ftruncate(fd, end - (off_t)size) == 0;
}

/* A part of a line that cannot be taken back is finished by the next attempt. */
static int append_line(struct srg_sink *sink, const char *text, size_t size)
{
    int fd = open_to_append(sink);
    if (fd < 0)
        return fd;
    size_t before = sink->sent;
    int error = srg_write_rest(fd, text, size, &sink->sent);
    if (error && sink->sent > before && take_back(fd, sink->sent - before))
        sink->sent = before;
    close(fd);
    return error ? srg_fail(error, "appending to the JSON Lines file failed") : 0;
}

static int open_lines(struct srg_sink *sink, const struct statreg_sink *options)
{
    sink->format = STATREG_JSON;
    int error = srg_sink_set_path(sink, options->target);
    if (error)
        return error;
    int fd = open_to_append(sink);
    if (fd < 0)
        return fd;
    close(fd);
    return 0;
}

const struct srg_sink_type srg_lines_sink = {
    .name = "json_lines", .open = open_lines, .write = append_line};

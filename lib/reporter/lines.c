/*
 * The sink that appends JSON Lines. It looks up its path for each line, so a log can be rotated and
 * standard output redirected.
 */
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "reporter/sink.h"
#include "reporter/wait.h"

enum {
    TURN_PATIENCE_MS = 5000, /* in a pipe, many workers may be ahead */
    BACKGROUND_PATIENCE_MS = 50,
};

/* The descriptor that a name stands for, or -1. It needs neither /dev nor /proc. */
static int named_descriptor(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    uint64_t number;
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        if (strncmp(path, folders[i], strlen(folders[i])) == 0 &&
            srg_parse_positive(path + strlen(folders[i]), &number) && number <= INT_MAX)
            return (int)number;
    return strcmp(path, "/dev/stdout") == 0   ? STDOUT_FILENO
           : strcmp(path, "/dev/stderr") == 0 ? STDERR_FILENO
                                              : -1;
}

static bool borrow(struct srg_stream *stream, int number)
{
    int flags = fcntl(number, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY || fstat(number, &stream->status) != 0)
        return false;
    stream->borrowed = true;
    stream->number = number;
    srg_descriptor_close(&stream->own);
    return true;
}

/* Opening it again would fail for a socket, and give a file a second offset. */
static bool borrow_standard(struct srg_stream *stream, const struct stat *named)
{
    struct stat status;
    for (int number = STDOUT_FILENO; number <= STDERR_FILENO; number++)
        if (fstat(number, &status) == 0 && srg_same_file(&status, named) && borrow(stream, number))
            return true;
    return false;
}

/* The file that is open stays if it is still the one named, as after privileges were dropped. */
static int open_stream_path(struct srg_stream *stream, const char *path)
{
    struct stat named;
    bool found = stat(path, &named) == 0, hidden = !found && errno == EACCES;
    if (found && borrow_standard(stream, &named))
        return 0;
    stream->borrowed = false;
    if (srg_descriptor_stat(&stream->own, &stream->status) >= 0 &&
        (found ? srg_same_file(&named, &stream->status) : hidden && stream->status.st_nlink > 0))
        return 0;

    int fd = srg_descriptor_keep(
        &stream->own,
        open(path, O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0666));
    if (fd >= 0)
        fd = srg_descriptor_stat(&stream->own, &stream->status);
    if (fd == -ENXIO && found && S_ISFIFO(named.st_mode))
        return srg_fail(-EPIPE, "the JSON Lines pipe has no reader");
    return fd < 0 ? srg_fail(fd, "the JSON Lines file cannot be opened for appending") : 0;
}

/* Only the standard streams are followed: any other number may have gone to an unrelated file. */
static int choose_stream(struct srg_sink *sink)
{
    struct srg_stream *stream = &sink->stream;
    int number = named_descriptor(sink->path);
    if (number < 0)
        return open_stream_path(stream, sink->path);
    bool usable = number > STDERR_FILENO && stream->borrowed ? srg_stream_get(stream) >= 0
                                                             : borrow(stream, number);
    return usable ? 0 : srg_fail(-EBADF, "the descriptor for JSON Lines is not open for writing");
}

/* Where the next write to a regular file lands. */
static off_t next_offset(int fd)
{
    return lseek(fd, 0, fcntl(fd, F_GETFL) & O_APPEND ? SEEK_END : SEEK_CUR);
}

/* As after a crash. If the file cannot be read, only the end of our own last line is trusted. */
static bool is_in_mid_line(struct srg_sink *sink)
{
    struct stat status;
    int fd = srg_stream_get(&sink->stream);
    off_t offset = fd < 0 ? 0 : next_offset(fd);
    if (offset <= 0)
        return false;
    char last;
    fd = srg_descriptor_stat(&sink->file, &status);
    if (fd >= 0 && srg_same_file(&status, &sink->stream.status) &&
        pread(fd, &last, 1, offset - 1) == 1)
        return last != '\n';
    return offset != sink->line_end;
}

/* Removes the last `size` bytes written, unless another writer has followed. */
static void take_back(int fd, size_t size)
{
    struct stat status;
    off_t start = lseek(fd, 0, SEEK_CUR) - (off_t)size;
    if (start >= 0 && fstat(fd, &status) == 0 && status.st_size == start + (off_t)size &&
        ftruncate(fd, start) == 0)
        lseek(fd, start, SEEK_SET);
}

/* It stays open, since closing it would drop this process's record locks on the file. */
static void open_for_reading(struct srg_sink *sink)
{
    struct stat status;
    if (!S_ISREG(sink->stream.status.st_mode))
        srg_descriptor_close(&sink->file);
    else if (srg_descriptor_stat(&sink->file, &status) < 0 ||
             !srg_same_file(&status, &sink->stream.status))
        srg_descriptor_keep(&sink->file,
                            open(sink->path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
}

/* An append is whole without the turn, which only keeps a line in progress from looking cut. */
static int append_to_file(struct srg_sink *sink, const char *text, size_t size)
{
    struct srg_stream *stream = &sink->stream;
    size_t sent = 0;
    srg_stream_begin_turn(stream, srg_monotonic_ms() + SRG_PATIENCE_MS);
    int error = is_in_mid_line(sink) ? srg_stream_write(stream, "\n", 1, &(size_t){0}, 0) : 0;
    if (!error)
        error = srg_stream_write(stream, text, size, &sent, 0);
    int fd = srg_stream_get(stream);
    if (fd < 0)
        return sent == size ? 0 : fd;
    off_t end = lseek(fd, 0, SEEK_CUR);
    if (!error)
        sink->line_end = end;
    else if (sent)
        take_back(fd, sent);
    /* What stays and lacks only its newline is a whole snapshot, which must not come twice. */
    return sent == size - 1 && lseek(fd, 0, SEEK_CUR) == end ? 0 : error;
}

static int append_to_pipe(struct srg_sink *sink, const char *text, size_t size)
{
    struct srg_stream *stream = &sink->stream;
    int error = srg_stream_begin_turn(stream, srg_monotonic_ms() + TURN_PATIENCE_MS);
    if (!error && sink->left_fragment &&
        !(error = srg_stream_write(stream, "\n", 1, &(size_t){0}, SRG_PATIENCE_MS)))
        sink->left_fragment = false;
    if (!error)
        error = srg_stream_write(stream, text, size, &sink->sent,
                                 sink->in_background ? BACKGROUND_PATIENCE_MS : SRG_PATIENCE_MS);
    return error;
}

/* A line that a full pipe cut short keeps its turn until it is finished. */
static int append_line(struct srg_sink *sink, const char *text, size_t size)
{
    int error = sink->unfinished ? 0 : choose_stream(sink);
    if (error)
        return error;
    open_for_reading(sink);
    error = S_ISREG(sink->stream.status.st_mode) ? append_to_file(sink, text, size)
                                                 : append_to_pipe(sink, text, size);
    sink->unfinished = error == -EAGAIN && sink->sent;
    if (!sink->unfinished) {
        sink->left_fragment |= error && sink->sent;
        sink->sent = 0;
        srg_stream_end_turn(&sink->stream);
    }
    return error ? srg_fail(error, "appending to the JSON Lines file failed") : 0;
}

/* A pipe's reader may come later. */
static int open_lines(struct srg_sink *sink, const struct statreg_sink *options)
{
    sink->format = STATREG_JSON;
    int error = srg_sink_set_path(sink, options->target);
    if (!error && !(error = choose_stream(sink)))
        open_for_reading(sink);
    return error == -EPIPE ? 0 : error;
}

const struct srg_sink_type srg_lines_sink = {
    .name = "json_lines", .open = open_lines, .write = append_line};

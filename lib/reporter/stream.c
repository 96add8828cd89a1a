/*
 * Workers that inherit one standard output share its open file, and so would share a flock. A
 * record lock belongs to a process, and works on pipes and sockets too; a list does the same for
 * the sinks within one process.
 */
#include "reporter/stream.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "os/fork.h"
#include "os/system.h"
#include "reporter/wait.h"

enum {
    TERMINAL_ROOM = 256 /* what a terminal that polls as writable takes at once */
};

static pthread_mutex_t turns_lock = PTHREAD_MUTEX_INITIALIZER;
static struct srg_stream *turns;

static void forget_turns(void)
{
    pthread_mutex_init(&turns_lock, NULL);
    turns = NULL;
}

__attribute__((constructor(101))) static void watch_forks_for_streams(void)
{
    static const struct srg_fork_hooks hooks = {.in_child = forget_turns};
    srg_on_fork(SRG_FORK_STREAMS, &hooks);
}

int srg_stream_get(const struct srg_stream *stream)
{
    if (!stream->borrowed)
        return statreg_descriptor_get(&stream->own);
    struct stat now;
    return fstat(stream->number, &now) == 0 && srg_same_file(&now, &stream->status) ? stream->number
                                                                                    : -EBADF;
}

/* Locks a byte that no file reaches. Where there are no locks, it goes on without. */
static bool set_record_lock(const struct srg_stream *stream, short type)
{
    struct flock byte = {.l_type = type, .l_start = INT64_MAX - 1, .l_len = 1};
    int fd = srg_stream_get(stream);
    return fd < 0 || fcntl(fd, F_SETLK, &byte) == 0 || (errno != EAGAIN && errno != EACCES);
}

static bool join_turns(struct srg_stream *stream)
{
    pthread_mutex_lock(&turns_lock);
    const struct srg_stream *other = turns;
    while (other && !srg_same_file(&other->status, &stream->status))
        other = other->next_with_turn;
    if (!other) {
        stream->has_turn = true;
        stream->next_with_turn = turns;
        turns = stream;
    }
    pthread_mutex_unlock(&turns_lock);
    return !other;
}

int srg_stream_begin_turn(struct srg_stream *stream, uint64_t deadline_ms)
{
    while (!(stream->has_turn || join_turns(stream)) || !set_record_lock(stream, F_WRLCK))
        if (!srg_nap_before(deadline_ms))
            return -EAGAIN;
    return 0;
}

void srg_stream_end_turn(struct srg_stream *stream)
{
    if (!stream->has_turn)
        return;
    set_record_lock(stream, F_UNLCK);
    pthread_mutex_lock(&turns_lock);
    struct srg_stream **link = &turns;
    while (*link != stream)
        link = &(*link)->next_with_turn;
    *link = stream->next_with_turn;
    stream->has_turn = false;
    pthread_mutex_unlock(&turns_lock);
}

bool srg_stream_has_room(const struct srg_stream *stream)
{
    int fd = srg_stream_get(stream);
    return fd < 0 || poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, 0) > 0;
}

/*
 * How much of `size` to offer a pipe that polls as writable. A line that could go in one piece
 * waits a while until it will, so that the host's own output does not land inside it.
 */
static size_t pipe_portion(int fd, size_t size, bool may_wait)
{
    int capacity = srg_pipe_capacity(fd), queued = 0;
    if (size <= PIPE_BUF || capacity < 0 || ioctl(fd, FIONREAD, &queued) != 0)
        return MIN(size, PIPE_BUF);
    /* The first and the last page in use may be nearly empty. */
    size_t room = (size_t)MAX(capacity - (queued ? queued + 2 * getpagesize() : 0), PIPE_BUF);
    return size <= room ? size : may_wait && size <= (size_t)capacity ? 0 : room;
}

/* The host's descriptors may be blocking ones, and their flags are not ours to change. */
static ssize_t write_some(int fd, mode_t mode, const char *text, size_t size, bool may_wait)
{
    if (S_ISSOCK(mode))
        return send(fd, text, size, MSG_DONTWAIT | MSG_NOSIGNAL);
    struct pollfd state = {.fd = fd, .events = POLLOUT};
    if (poll(&state, 1, 0) <= 0)
        size = 0;
    else if (S_ISFIFO(mode) && !(state.revents & POLLERR))
        size = pipe_portion(fd, size, may_wait);
    else if (S_ISCHR(mode) && isatty(fd))
        size = MIN(size, TERMINAL_ROOM);
    return size ? write(fd, text, size) : 0;
}

int srg_stream_write(const struct srg_stream *stream, const char *text, size_t size, size_t *sent,
                     unsigned patience_ms)
{
    for (uint64_t deadline_ms = srg_monotonic_ms() + patience_ms; *sent < size;) {
        int fd = srg_stream_get(stream);
        if (fd < 0)
            return fd;
        bool may_wait = *sent == 0 && srg_monotonic_ms() + patience_ms / 2 < deadline_ms;
        ssize_t written =
            write_some(fd, stream->status.st_mode, text + *sent, size - *sent, may_wait);
        if (written > 0) {
            *sent += (size_t)written;
            deadline_ms = srg_monotonic_ms() + patience_ms;
        } else if (written < 0 && errno != EAGAIN && errno != EINTR) {
            return -errno;
        } else if (!srg_nap_before(deadline_ms)) {
            return -EAGAIN;
        }
    }
    return 0;
}

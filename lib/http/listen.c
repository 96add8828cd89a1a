#include "listen.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "clients.h"

enum {
    PARENT_PATIENCE_MS = 2000, /* a daemon's parent may be about to exit */
    CHILD_PATIENCE_MS = 100,   /* a child that has not run yet still has its copy */
    RETRY_MS = 1,
    REMEMBERED_PORTS = 16,
};

/* Process id and port of recent servers. A child inherits this, and so knows its parent's ports. */
static uint64_t served[REMEMBERED_PORTS];

static void note_served(int port, pid_t process)
{
    __atomic_store_n(&served[port % REMEMBERED_PORTS],
                     process ? (uint64_t)process << 16 | (uint64_t)port : 0, __ATOMIC_RELAXED);
}

static bool is_a_parents(int port)
{
    uint64_t entry = __atomic_load_n(&served[port % REMEMBERED_PORTS], __ATOMIC_RELAXED);
    return entry && (uint16_t)entry == port && entry >> 16 != (uint64_t)getpid();
}

static int cannot_listen(int error)
{
    switch (error) {
    case EADDRINUSE:
        return statreg_fail(-error, "the port is in use");
    case EACCES:
        return statreg_fail(-error, "this process may not listen on that port");
    case EADDRNOTAVAIL:
    case EAFNOSUPPORT:
        return statreg_fail(-error, "the address is not one of this machine's");
    case EMFILE:
    case ENFILE:
        return statreg_fail(-error, "too many files are open");
    default:
        return statreg_fail(-error, "the system refused a listening socket");
    }
}

/* A host that has closed its standard streams may still print to them. */
int srg_above_standard_streams(int socket)
{
    if (socket < 0 || socket > STDERR_FILENO)
        return socket;
    int moved = fcntl(socket, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(socket);
    if (moved < 0)
        errno = EMFILE;
    return moved;
}

int srg_keep_listening(struct srg_listener *listener)
{
    int fd = statreg_descriptor_get(listener->socket);
    if (fd >= 0 || listener->is_given)
        return fd;
    union srg_endpoint *at = &listener->at;
    socklen_t size = at->any.sa_family == AF_INET ? sizeof at->v4 : sizeof at->v6;
    fd = srg_above_standard_streams(
        socket(at->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (fd < 0)
        return cannot_listen(errno);
    statreg_descriptor_set(listener->socket, fd);
    /* A restarted service must get its port back while old connections linger. */
    if (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, &at->any, size) == 0 && listen(fd, SOMAXCONN) == 0 &&
        getsockname(fd, &at->any, &size) == 0)
        return fd;
    int error = errno;
    statreg_descriptor_set(listener->socket, -1);
    return cannot_listen(error);
}

static int port_of(const union srg_endpoint *at)
{
    sa_family_t family = at->any.sa_family;
    return ntohs(family == AF_INET ? at->v4.sin_port : family == AF_INET6 ? at->v6.sin6_port : 0);
}

int srg_listen(struct srg_listener *listener, const char *address, int port)
{
    if (port < 0 || port > UINT16_MAX)
        return statreg_fail(-EINVAL, "the port is not between 0 and 65535");
    union srg_endpoint *at = &listener->at;
    at->v6 = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = htons((uint16_t)port)};
    if (inet_pton(AF_INET6, address, &at->v6.sin6_addr) != 1) {
        at->v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
        if (inet_pton(AF_INET, address, &at->v4.sin_addr) != 1)
            return statreg_fail(-EINVAL, "the address is not a numeric IPv4 or IPv6 address");
    }
    if (!(listener->socket = statreg_descriptor_new()))
        return -ENOMEM;

    int64_t deadline_ms =
        srg_http_now_ms() + (is_a_parents(port) ? PARENT_PATIENCE_MS : CHILD_PATIENCE_MS);
    int fd;
    while ((fd = srg_keep_listening(listener)) == -EADDRINUSE && srg_http_now_ms() < deadline_ms)
        poll(NULL, 0, RETRY_MS);
    if (fd < 0)
        return fd;
    listener->port = port_of(at);
    note_served(listener->port, getpid());
    return 0;
}

int srg_listen_on(struct srg_listener *listener, int socket)
{
    int listens, type;
    if (getsockopt(socket, SOL_SOCKET, SO_ACCEPTCONN, &listens, &(socklen_t){sizeof listens}) ||
        getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) ||
        getsockname(socket, &listener->at.any, &(socklen_t){sizeof listener->at}))
        return statreg_fail(-errno, "the descriptor is not an open socket");
    if (!listens || type != SOCK_STREAM)
        return statreg_fail(-EINVAL, "the socket is not a stream socket that listens");
    if (!(listener->socket = statreg_descriptor_new()))
        return -ENOMEM;
    int fd = fcntl(socket, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (fd < 0)
        return cannot_listen(errno);
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
    statreg_descriptor_set(listener->socket, fd);
    listener->port = port_of(&listener->at);
    listener->is_given = true;
    return 0;
}

void srg_stop_listening(const struct srg_listener *listener)
{
    if (listener->is_given)
        return;
    int fd = statreg_descriptor_get(listener->socket);
    if (fd >= 0)
        shutdown(fd, SHUT_RDWR);
    note_served(listener->port, 0);
}

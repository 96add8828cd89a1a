#include "listen.h"

#include <arpa/inet.h>
#include <errno.h>
#include <unistd.h>

#include <statreg/base.h>

union endpoint {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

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

int srg_listen(const char *address, int *port)
{
    if (*port < 0 || *port > UINT16_MAX)
        return statreg_fail(-EINVAL, "the port is not between 0 and 65535");

    union endpoint at = {.v6 = {.sin6_family = AF_INET6, .sin6_port = htons((uint16_t)*port)}};
    socklen_t size = sizeof at.v6;
    if (inet_pton(AF_INET6, address, &at.v6.sin6_addr) != 1) {
        at.v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons((uint16_t)*port)};
        size = sizeof at.v4;
        if (inet_pton(AF_INET, address, &at.v4.sin_addr) != 1)
            return statreg_fail(-EINVAL, "the address is not a numeric IPv4 or IPv6 address");
    }

    int listener = socket(at.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0)
        return cannot_listen(errno);
    /* A restarted service must get its port back while old connections linger. */
    if (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(listener, &at.any, size) != 0 || listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, &at.any, &size) != 0) {
        int error = errno;
        close(listener);
        return cannot_listen(error);
    }
    *port = ntohs(at.any.sa_family == AF_INET ? at.v4.sin_port : at.v6.sin6_port);
    return listener;
}

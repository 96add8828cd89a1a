#ifndef SRG_HTTP_LISTEN_H
#define SRG_HTTP_LISTEN_H

#include <netinet/in.h>

#include <statreg/descriptor.h>

union srg_endpoint {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

struct srg_listener {
    statreg_descriptor *socket; /* it does not block */
    union srg_endpoint at;
    int port;
    bool is_given; /* others may hold it too, and it cannot be made again */
};

/* Waits a little for a port that another process may be about to give up. */
int srg_listen(struct srg_listener *listener, const char *address, int port);
/* Uses a duplicate of a socket that listens already. */
int srg_listen_on(struct srg_listener *listener, int socket);
/* Gives the socket, or -errno. If the host has closed it, listens on the same port again. */
int srg_keep_listening(struct srg_listener *listener);
/* Unless it was given, frees the port, also in any child, and wakes whoever polls the socket. */
void srg_stop_listening(const struct srg_listener *listener);

/* Takes over a new socket, and moves it off the number of a standard stream. -1 stays. */
int srg_above_standard_streams(int socket);

#endif

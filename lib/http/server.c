/*
 * The server's life and its one thread. That thread accepts connections and drives libmicrohttpd,
 * which never blocks, so between start and stop nothing here is shared and nothing needs a lock.
 */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <statreg/http.h>
#include <statreg/reader.h>
#include <statreg/snapshot.h>

#include "clients.h"
#include "listen.h"
#include "pages.h"

enum {
    DEFAULT_CONNECTIONS = 16,
    MAX_CONNECTIONS = 1024,
    DEFAULT_TIMEOUT_MS = 10000,
    ACCEPT_RETRY_MS = 100,
};

struct statreg_http {
    struct srg_source source;
    statreg_reader *reader; /* NULL when the user fills the snapshot */
    struct srg_clients clients;
    struct MHD_Daemon *daemon;
    int listener, port;
    int64_t accept_at_ms; /* a pause after accept has failed */
    int stop_event;
    pthread_t thread;
    pid_t process;
};

static int publish(void *reader, statreg_snapshot *out)
{
    return statreg_reader_publish(reader, out, 0);
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_size, void **request)
{
    statreg_http *server = context;

    (void)version, (void)upload, (void)upload_size, (void)request;
    enum MHD_Result result = srg_answer(&server->source, connection, method, path);
    srg_clients_renew(&server->clients, connection);
    return result;
}

static void admit(statreg_http *server, int64_t now_ms)
{
    if (server->clients.count == server->clients.limit) {
        srg_clients_make_room(&server->clients, now_ms);
        return;
    }

    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    int socket =
        accept4(server->listener, (struct sockaddr *)&peer, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket >= 0) /* libmicrohttpd closes it, on failure too. */
        MHD_add_connection(server->daemon, socket, (struct sockaddr *)&peer, size);
    else if (errno != EAGAIN) /* With no descriptor to spare, the listener stays readable. */
        server->accept_at_ms = srg_monotonic_ms() + ACCEPT_RETRY_MS;
}

static int poll_timeout(statreg_http *server, int64_t wake_at_ms)
{
    MHD_UNSIGNED_LONG_LONG unused;
    /* It has no timers here, so it names a timeout only when it has work left. */
    if (MHD_get_timeout(server->daemon, &unused) == MHD_YES)
        return 0;
    if (wake_at_ms == SRG_NEVER)
        return -1;
    int64_t left = wake_at_ms - srg_monotonic_ms();
    return left < 0 ? 0 : left > INT32_MAX ? INT32_MAX : (int)left;
}

static void *serve(void *context)
{
    statreg_http *server = context;
    int traffic = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;

    for (bool knocked = false;;) {
        /* Read before the run, so a client has had its turn before it is judged late. */
        int64_t now_ms = srg_monotonic_ms();
        MHD_run(server->daemon);
        if (knocked)
            admit(server, now_ms);

        int64_t wake_at_ms = srg_clients_expire(&server->clients, now_ms);
        int64_t admit_at_ms = srg_clients_room_at(&server->clients);
        if (admit_at_ms < server->accept_at_ms)
            admit_at_ms = server->accept_at_ms;
        bool admitting = admit_at_ms <= now_ms;
        if (!admitting && admit_at_ms < wake_at_ms)
            wake_at_ms = admit_at_ms;

        struct pollfd events[] = {
            {.fd = server->stop_event, .events = POLLIN},
            {.fd = admitting ? server->listener : -1, .events = POLLIN},
            {.fd = traffic, .events = POLLIN},
        };
        poll(events, sizeof events / sizeof *events, poll_timeout(server, wake_at_ms));
        if (events[0].revents)
            return NULL;
        knocked = events[1].revents != 0;
    }
}

static int check(const statreg_registry *registry, const struct statreg_http_options *options)
{
    static const struct statreg_http_options none;

    if (memcmp(options->reserved, none.reserved, sizeof none.reserved) != 0)
        return statreg_fail(-EINVAL, "a reserved option is not zero");
    if (!registry && !options->fill)
        return statreg_fail(-EFAULT, "the registry is NULL, and there is no fill callback");
    if (options->fill && (registry || options->pattern_count))
        return statreg_fail(-EINVAL, "a fill callback excludes a registry and patterns");
    if (options->max_connections > MAX_CONNECTIONS)
        return statreg_fail(-EINVAL, "max_connections is more than 1024");
    return 0;
}

static int open_source(statreg_http *server, statreg_registry *registry,
                       const struct statreg_http_options *options)
{
    server->source = (struct srg_source){options->fill, options->context, statreg_snapshot_new()};
    if (!server->source.snapshot)
        return -ENOMEM;
    if (options->fill)
        return 0;

    server->reader = statreg_reader_new(registry, &(struct statreg_reader_options){
                                                      .patterns = options->patterns,
                                                      .pattern_count = options->pattern_count,
                                                      .cumulative = true,
                                                  });
    if (!server->reader)
        return statreg_last_error_code();
    server->source.fill = publish;
    server->source.context = server->reader;
    return 0;
}

static int open_daemon(statreg_http *server, const struct statreg_http_options *options)
{
    struct srg_clients *clients = &server->clients;

    clients->limit = options->max_connections ? options->max_connections : DEFAULT_CONNECTIONS;
    clients->timeout_ms = options->timeout_ms ? options->timeout_ms : DEFAULT_TIMEOUT_MS;
    clients->all = calloc(clients->limit, sizeof *clients->all);
    if (!clients->all)
        return statreg_fail(-ENOMEM, "out of memory");

    server->listener = srg_listen(options->address ? options->address : "127.0.0.1", &server->port);
    if (server->listener < 0)
        return server->listener;
    server->stop_event = eventfd(0, EFD_CLOEXEC);
    if (server->stop_event < 0)
        return statreg_fail(-errno, "the system refused the server a file descriptor");

    errno = 0;
    server->daemon =
        MHD_start_daemon(MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET, 0, NULL, NULL, on_request,
                         server, MHD_OPTION_CONNECTION_LIMIT, clients->limit,
                         MHD_OPTION_NOTIFY_CONNECTION, srg_clients_track, clients, MHD_OPTION_END);
    if (!server->daemon)
        return statreg_fail(errno ? -errno : -EIO, "libmicrohttpd could not start");
    return 0;
}

/* The thread inherits the full mask: it takes none of the host's signals, and no SIGPIPE lands. */
static int start_thread(statreg_http *server)
{
    sigset_t all, before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&server->thread, NULL, serve, server);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        return statreg_fail(-error, "the system refused the server a thread");
    pthread_setname_np(server->thread, "statreg-http");
    return 0;
}

static void destroy(statreg_http *server)
{
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    if (server->listener >= 0)
        close(server->listener);
    if (server->stop_event >= 0)
        close(server->stop_event);
    statreg_reader_free(server->reader);
    statreg_snapshot_free(server->source.snapshot);
    free(server->clients.all);
    free(server);
}

statreg_http *statreg_http_start(statreg_registry *registry, int port,
                                 const struct statreg_http_options *options)
{
    static const struct statreg_http_options defaults;

    statreg_http *server = malloc(sizeof *server);
    if (!server) {
        statreg_fail(-ENOMEM, "out of memory");
        return NULL;
    }
    *server = (statreg_http){.listener = -1, .port = port, .stop_event = -1, .process = getpid()};
    if (!options)
        options = &defaults;

    int error = check(registry, options);
    if (!error)
        error = open_source(server, registry, options);
    if (!error)
        error = open_daemon(server, options);
    if (!error)
        error = start_thread(server);
    if (error) {
        destroy(server);
        return NULL;
    }
    return server;
}

int statreg_http_port(const statreg_http *server)
{
    return server ? server->port : statreg_fail(-EFAULT, "the server is NULL");
}

void statreg_http_stop(statreg_http *server)
{
    if (!server)
        return;
    if (server->process != getpid()) {
        /* The sockets are the parent's too, and the rest may have been copied in mid-change. */
        close(server->listener);
        close(server->stop_event);
        statreg_reader_free(server->reader);
        return;
    }
    eventfd_write(server->stop_event, 1);
    pthread_join(server->thread, NULL);
    /* Closing alone would leave the port open in any forked child. */
    shutdown(server->listener, SHUT_RDWR);
    destroy(server);
}

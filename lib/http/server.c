/*
 * The server's life and its one thread. That thread accepts connections and drives libmicrohttpd,
 * which never blocks, so between start and stop nothing here is shared and nothing needs a lock.
 *
 * The host may close our descriptors and reuse their numbers. libmicrohttpd cannot be told so, and
 * even stopping its daemon would close them. Such a daemon is abandoned, with its memory.
 */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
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
    CHECK_EVERY_MS = 500, /* closing a descriptor does not wake whoever polls it */
    LEAST_STACK = 256 << 10,
};

struct statreg_http {
    struct srg_source source;
    struct srg_protobuf protobuf;
    statreg_reader *reader; /* NULL when the user fills the snapshot */
    struct srg_recent recent;
    struct srg_clients clients;
    struct MHD_Daemon *daemon;
    statreg_descriptor *traffic; /* the daemon's epoll instance */
    jmp_buf out_of_daemon;
    struct srg_listener listener;
    int64_t accept_at_ms; /* a pause after accept has failed */
    bool stopping;
    pthread_t thread;
    pid_t process;
};

static int publish(void *reader, statreg_snapshot *out)
{
    return statreg_reader_publish(reader, out, 0);
}

static bool is_intact(const statreg_http *server)
{
    return statreg_descriptor_get(server->traffic) >= 0 && srg_clients_intact(&server->clients);
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_size, void **request)
{
    statreg_http *server = context;

    (void)version, (void)upload, (void)upload_size, (void)request;
    struct srg_reply reply = srg_answer(&server->source, connection, method, path);
    /* A snapshot can take long. Whatever this returned, the daemon would use the socket. */
    if (!is_intact(server)) {
        free(reply.body);
        longjmp(server->out_of_daemon, 1);
    }
    srg_clients_renew(&server->clients, connection);
    return srg_send(connection, reply);
}

static bool run_daemon(statreg_http *server)
{
    if (setjmp(server->out_of_daemon))
        return false;
    MHD_run(server->daemon);
    return true;
}

static void abandon_if_broken(statreg_http *server)
{
    if (!server->daemon || is_intact(server))
        return;
    server->daemon = NULL;
    srg_clients_abandon(&server->clients);
    statreg_descriptor_set(server->traffic, -1);
}

static int keep_daemon(statreg_http *server)
{
    abandon_if_broken(server);
    if (server->daemon)
        return 0;
    errno = 0;
    server->daemon = MHD_start_daemon(MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET, 0, NULL, NULL,
                                      on_request, server, MHD_OPTION_CONNECTION_LIMIT,
                                      server->clients.limit, MHD_OPTION_NOTIFY_CONNECTION,
                                      srg_clients_track, &server->clients, MHD_OPTION_END);
    if (!server->daemon)
        return statreg_fail(errno ? -errno : -EIO, "libmicrohttpd could not start");
    statreg_descriptor_set(server->traffic,
                           MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    return 0;
}

static void admit(statreg_http *server, int listener, int64_t now_ms)
{
    if (server->clients.count == server->clients.limit) {
        srg_clients_make_room(&server->clients, now_ms);
        return;
    }

    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    int socket = srg_above_standard_streams(
        accept4(listener, (struct sockaddr *)&peer, &size, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (socket >= 0) /* libmicrohttpd closes it, on failure too. */
        MHD_add_connection(server->daemon, socket, (struct sockaddr *)&peer, size);
    else if (errno != EAGAIN) /* With no descriptor to spare, the listener stays readable. */
        server->accept_at_ms = srg_http_now_ms() + ACCEPT_RETRY_MS;
}

static int poll_timeout(statreg_http *server, int64_t wake_at_ms)
{
    MHD_UNSIGNED_LONG_LONG unused;
    /* It has no timers here, so it names a timeout only when it has work left. */
    if (MHD_get_timeout(server->daemon, &unused) == MHD_YES)
        return 0;
    int64_t left = wake_at_ms - srg_http_now_ms();
    return left < 0 ? 0 : left > CHECK_EVERY_MS ? CHECK_EVERY_MS : (int)left;
}

/* Does what there is to do and waits for more. Takes and gives what poll said of the listener. */
static short serve_once(statreg_http *server, short knock)
{
    /* Read before the run, so a client has had its turn before it is judged late. */
    int64_t now_ms = srg_http_now_ms();
    if (!run_daemon(server))
        return 0;
    if (knock & POLLHUP) /* the host has shut it down */
        statreg_descriptor_set(server->listener.socket, -1);
    int listener = srg_keep_listening(&server->listener);
    if (knock && listener >= 0)
        admit(server, listener, now_ms);

    int64_t wake_at_ms = srg_clients_expire(&server->clients, now_ms);
    int64_t admit_at_ms = srg_clients_room_at(&server->clients);
    if (admit_at_ms < server->accept_at_ms)
        admit_at_ms = server->accept_at_ms;
    bool admitting = admit_at_ms <= now_ms;
    if (!admitting && admit_at_ms < wake_at_ms)
        wake_at_ms = admit_at_ms;
    if (server->recent.window && server->recent.tick_at_ms < wake_at_ms)
        wake_at_ms = server->recent.tick_at_ms;

    struct pollfd events[] = {
        {.fd = listener, .events = admitting ? POLLIN : 0},
        {.fd = statreg_descriptor_get(server->traffic), .events = POLLIN},
    };
    poll(events, sizeof events / sizeof *events, poll_timeout(server, wake_at_ms));
    return events[0].revents;
}

static void *serve(void *context)
{
    statreg_http *server = context;

    for (short knock = 0; !__atomic_load_n(&server->stopping, __ATOMIC_RELAXED);) {
        srg_recent_keep_up(&server->recent);
        if (keep_daemon(server) == 0)
            knock = serve_once(server, knock);
        else
            poll(NULL, 0, ACCEPT_RETRY_MS);
    }
    return NULL;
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
    server->source = (struct srg_source){options->fill, options->context, statreg_snapshot_new(),
                                         &server->recent, &server->protobuf};
    if (!server->source.snapshot)
        return -ENOMEM;
    if (options->fill)
        return srg_recent_open(&server->recent, NULL, options);

    server->reader = statreg_reader_new(registry, &(struct statreg_reader_options){
                                                      .patterns = options->patterns,
                                                      .pattern_count = options->pattern_count,
                                                      .cumulative = true,
                                                  });
    if (!server->reader)
        return statreg_last_error_code();
    server->source.fill = publish;
    server->source.context = server->reader;
    return srg_recent_open(&server->recent, registry, options);
}

typedef int listen_call(struct srg_listener *listener, const char *address, int where);

static int listen_on_port(struct srg_listener *listener, const char *address, int port)
{
    return srg_listen(listener, address ? address : "127.0.0.1", port);
}

static int listen_on_socket(struct srg_listener *listener, const char *address, int socket)
{
    return address ? statreg_fail(-EINVAL, "a socket that is given excludes an address")
                   : srg_listen_on(listener, socket);
}

static int open_daemon(statreg_http *server, const struct statreg_http_options *options)
{
    struct srg_clients *clients = &server->clients;

    clients->limit = options->max_connections ? options->max_connections : DEFAULT_CONNECTIONS;
    clients->timeout_ms = options->timeout_ms ? options->timeout_ms : DEFAULT_TIMEOUT_MS;
    int error = srg_clients_init(clients);
    if (error)
        return error;
    return (server->traffic = statreg_descriptor_new()) ? keep_daemon(server) : -ENOMEM;
}

/*
 * The thread inherits the full mask: it takes none of the host's signals, and no SIGPIPE lands. The
 * host may have made the default stack as small as its own threads need.
 */
static int start_thread(statreg_http *server)
{
    pthread_attr_t roomy;
    size_t stack = 0;
    sigset_t all, before;

    pthread_attr_init(&roomy);
    pthread_attr_getstacksize(&roomy, &stack);
    pthread_attr_setstacksize(&roomy, LEAST_STACK);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&server->thread, stack < LEAST_STACK ? &roomy : NULL, serve, server);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&roomy);
    if (error)
        return statreg_fail(-error, "the system refused the server a thread");
    pthread_setname_np(server->thread, "statreg-http");
    return 0;
}

static void destroy(statreg_http *server)
{
    abandon_if_broken(server);
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    statreg_descriptor_free(server->traffic);
    statreg_descriptor_free(server->listener.socket);
    srg_clients_free(&server->clients);
    srg_recent_close(&server->recent);
    statreg_reader_free(server->reader);
    statreg_snapshot_free(server->source.snapshot);
    srg_protobuf_free(&server->protobuf);
    free(server);
}

static statreg_http *start(statreg_registry *registry, listen_call *listen_on, int where,
                           const struct statreg_http_options *options)
{
    static const struct statreg_http_options defaults;

    statreg_http *server = calloc(1, sizeof *server);
    if (!server) {
        statreg_fail(-ENOMEM, "out of memory");
        return NULL;
    }
    server->process = getpid();
    if (!options)
        options = &defaults;

    int cancel_state, error = check(registry, options);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (!error)
        error = open_source(server, registry, options);
    if (!error)
        error = listen_on(&server->listener, options->address, where);
    if (!error)
        error = open_daemon(server, options);
    if (!error)
        error = start_thread(server);
    if (error)
        destroy(server);
    pthread_setcancelstate(cancel_state, NULL);
    return error ? NULL : server;
}

statreg_http *statreg_http_start(statreg_registry *registry, int port,
                                 const struct statreg_http_options *options)
{
    return start(registry, listen_on_port, port, options);
}

statreg_http *statreg_http_start_on_socket(statreg_registry *registry, int socket,
                                           const struct statreg_http_options *options)
{
    return start(registry, listen_on_socket, socket, options);
}

int statreg_http_keep_window(statreg_http *server, uint64_t length_ms)
{
    if (!server)
        return statreg_fail(-EFAULT, "the server is NULL");
    if (length_ms > SRG_LONGEST_WINDOW_MS)
        return statreg_fail(-ERANGE, "the window is longer than a day");
    __atomic_store_n(&server->recent.kept_ms, length_ms, __ATOMIC_RELAXED);
    return 0;
}

int statreg_http_port(const statreg_http *server)
{
    return server ? server->listener.port : statreg_fail(-EFAULT, "the server is NULL");
}

void statreg_http_stop(statreg_http *server)
{
    if (!server)
        return;
    if (server->process != getpid()) {
        /* The rest may have been copied in mid-change. */
        statreg_descriptor_free(server->traffic);
        statreg_descriptor_free(server->listener.socket);
        statreg_reader_free(server->reader);
        statreg_reader_free(server->recent.reader);
        return;
    }
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    __atomic_store_n(&server->stopping, true, __ATOMIC_RELAXED);
    srg_stop_listening(&server->listener);
    pthread_join(server->thread, NULL);
    destroy(server);
    pthread_setcancelstate(cancel_state, NULL);
}

/*
 * Serves snapshots over HTTP, from libstatreg-http (pkg-config name: statreg-http).
 *
 *     GET /                           recent figures and totals, for people
 *     GET /metrics                    Prometheus text, OpenMetrics or protobuf, as Accept asks
 *     GET /metrics.json               the JSON snapshot
 *     GET /metrics.json?window=60s    the same for the last minute
 */
#ifndef STATREG_HTTP_H
#define STATREG_HTTP_H

#include <statreg/base.h>

STATREG_BEGIN_

typedef struct statreg_http statreg_http;

/* Every member is optional. */
struct statreg_http_options {
    /* A numeric IPv4 or IPv6 address; "127.0.0.1" by default. There is no TLS and no password. */
    const char *address STATREG_OPTIONAL_;

    /*
     * 16 by default, and at most 1024. Each may hold one reply in memory. When all are taken and a
     * client waits, the one that has kept the server waiting longest is cut off, after a second.
     */
    unsigned max_connections STATREG_OPTIONAL_;

    /* The time a client has to send its whole request, and again to read the reply; 10,000. */
    unsigned timeout_ms STATREG_OPTIONAL_;

    /* The keys to serve, as in struct statreg_reader_options. */
    const char *const *patterns STATREG_OPTIONAL_;
    size_t pattern_count STATREG_OPTIONAL_;

    /*
     * Takes the place of the registry and the patterns. It runs on the server's thread for each
     * request, while other clients wait, and replaces `out`, as statreg_publish does. A result
     * other than 0 is answered with status 500 and the text of statreg_last_error().
     * While a window is kept it also runs between requests. A window needs totals, not intervals.
     */
    int (*fill)(void *context, statreg_snapshot *out) STATREG_OPTIONAL_;
    void *context STATREG_OPTIONAL_;

    uint64_t reserved[4] STATREG_OPTIONAL_;
};

/*
 * Listens, and starts one thread, which has every signal blocked. The server has a cumulative
 * reader of its own. Port 0 takes any free port. `options` may be NULL; `registry` is NULL if and
 * only if there is a `fill`. A port that is still taken after a tenth of a second, or after two
 * seconds if a parent process served on it, gives -EADDRINUSE.
 */
STATREG_API statreg_http *statreg_http_start(statreg_registry *registry, int port,
                                             const struct statreg_http_options *options);

/*
 * The same on a TCP or Unix stream socket that already listens, such as descriptor 3 from systemd.
 * It makes the socket non-blocking and uses a duplicate, so the caller may close `socket`. A stop
 * leaves it listening for its other holders, and takes up to half a second. -EBADF or -ENOTSOCK for
 * no socket; -EINVAL for one that does not listen, or with an `address`.
 */
STATREG_API statreg_http *statreg_http_start_on_socket(statreg_registry *registry, int socket,
                                                       const struct statreg_http_options *options);

/*
 * Sets how long a window the server keeps before a client asks for one: by default five minutes of
 * a registry, and none of a `fill`. 0 keeps none, and more than a day gives -ERANGE. It takes
 * effect at the next tick. Thread-safe, and never blocks or allocates.
 */
STATREG_API int statreg_http_keep_window(statreg_http *server, uint64_t length_ms);

/* The server's port, which is 0 for a Unix socket, or -EFAULT for NULL. Never blocks or allocates.
 */
STATREG_API int statreg_http_port(const statreg_http *server);

/*
 * Closes the port and every connection, and frees the server. It waits for a snapshot that is being
 * made, and never for a client. Call it before the registry is freed, and not from a callback. In a
 * forked child it only frees: the parent goes on serving. NULL is left alone.
 */
STATREG_API void statreg_http_stop(statreg_http *server);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/http.h>
#endif

#endif

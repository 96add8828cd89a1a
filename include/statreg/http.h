/*
 * Serves a registry's stats over HTTP, to Prometheus and to people. It is the add-on
 * libstatreg-http, whose pkg-config name is statreg-http.
 *
 *     GET /                           a table of recent figures and totals, for 5,000 stats at most
 *     GET /metrics                    Prometheus text, OpenMetrics or protobuf, as Accept asks
 *     GET /metrics.json               the JSON snapshot
 *     GET /metrics.json?window=60s    the same for the last minute
 *
 * For /metrics, the supported Accept entry with the highest q wins. In a tie a named type beats a
 * wildcard, and then the first entry wins. With no supported entry the reply is Prometheus text.
 * Every page is compressed with gzip if Accept-Encoding asks for that. HEAD gives the same headers
 * as GET. A connection carries one request.
 *
 * A refusal has its reason as text:
 *
 *     400    the window is malformed, or longer than 24 hours
 *     404    there is no such page
 *     405    the method is neither GET nor HEAD
 *     500    the snapshot could not be made
 */
#ifndef STATREG_HTTP_H
#define STATREG_HTTP_H

#include <statreg/base.h>

STATREG_BEGIN_

/* A running server. */
typedef struct statreg_http statreg_http;

/* Says where a server listens and what it serves. Every member is optional. */
struct statreg_http_options {
    /*
     * A numeric IPv4 or IPv6 address. The default is "127.0.0.1", and "0.0.0.0" or "::" means every
     * interface. There is no TLS and no password.
     */
    const char *address STATREG_OPTIONAL_;

    /*
     * How many clients are served at once: 16 by default, and at most 1024. Each may hold one reply
     * in memory. More clients queue in the kernel. While one queues, the client that has kept the
     * server waiting longest is cut off, once it has had a second. So each full set of stalled
     * clients ahead of a scrape delays it by a second.
     */
    unsigned max_connections STATREG_OPTIONAL_;

    /*
     * The time that a client has to send its whole request, and again to read the whole reply. The
     * default is 10,000.
     */
    unsigned timeout_ms STATREG_OPTIONAL_;

    /* The keys to serve, as in struct statreg_reader_options. */
    const char *const *patterns STATREG_OPTIONAL_;
    size_t pattern_count STATREG_OPTIONAL_;

    /*
     * Supplies the snapshots, in place of a registry and patterns. For example, it may add up the
     * figures of several workers. It replaces the contents of `out`, as statreg_publish does, and
     * returns 0. Any other result is answered with status 500 and the text of statreg_last_error().
     *
     * It runs on the server's thread for each request, while other clients wait. While a window is
     * kept, it also runs between requests. A window needs totals from it, not intervals. Totals do
     * not say when their extremes came, so that window's min and max may be unknown.
     */
    int (*fill)(void *context, statreg_snapshot *out) STATREG_OPTIONAL_;
    void *context STATREG_OPTIONAL_;

    uint64_t reserved[4] STATREG_OPTIONAL_;
};

/*
 * Starts a server that listens on `port`, or on any free port if that is 0. `options` may be NULL.
 * `registry` is NULL if and only if there is a `fill`.
 *
 * The server is one thread, which never waits for a client. It has every signal blocked, raises no
 * SIGPIPE and installs no handler. It has a cumulative reader of its own, so scrapes and other
 * readers' resets do not affect each other.
 *
 * Gives NULL on failure, and statreg_last_error() says why. The code is -EADDRINUSE if the port is
 * still taken after a tenth of a second. A forked child has no server thread and does not hold the
 * port. If it starts a server on its parent's port, it waits two seconds for the parent to let go.
 *
 * If the program closes the server's descriptors, the files that take their numbers are left alone.
 * Open connections and their memory are lost, and the server listens again within a second. The
 * check of a descriptor and its use are two system calls, so close descriptors before the start if
 * you can.
 */
STATREG_API statreg_http *statreg_http_start(statreg_registry *registry, int port,
                                             const struct statreg_http_options *options);

/*
 * Starts a server on a TCP or Unix stream socket that already listens, such as descriptor 3 from
 * systemd. It is otherwise like statreg_http_start.
 *
 * It makes the socket non-blocking and uses a duplicate, so the caller may close `socket`. If the
 * program closes the duplicate, the server cannot listen again. A stop leaves the socket listening
 * for its other holders, and takes up to half a second.
 *
 * The code of a failure is -EBADF or -ENOTSOCK if `socket` is no socket. It is -EINVAL if the
 * socket does not listen, or if the options have an `address`.
 */
STATREG_API statreg_http *statreg_http_start_on_socket(statreg_registry *registry, int socket,
                                                       const struct statreg_http_options *options);

/*
 * Sets how much of the past the server keeps before any client has asked for a window. The default
 * is five minutes for a registry, and 0 for a `fill`. With 0 it keeps nothing, and the first window
 * that a client asks for covers all the time so far. More than a day gives -ERANGE.
 *
 * The server keeps the past in steps of one to ten seconds, and the new length takes effect at the
 * next step. Once a client asks, the steps are a second, and the server also keeps the longest
 * window that is in use. With many keys the steps grow, so that an unused window takes half a
 * percent of a processor. A step calls no gauge callback, and takes no released key from a scrape.
 *
 * Thread-safe, and never blocks or allocates.
 */
STATREG_API int statreg_http_keep_window(statreg_http *server, uint64_t length_ms);

/*
 * Gives the server's port, which is 0 for a Unix socket. NULL gives -EFAULT. Never blocks or
 * allocates.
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

/*
 * Serves snapshots over HTTP, from libstatreg-http (pkg-config name: statreg-http).
 *
 *     GET /metrics         Prometheus text or OpenMetrics, as the Accept header asks
 *     GET /metrics.json    the JSON snapshot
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

/* The port that the server listens on, or -EFAULT for NULL. Never blocks or allocates. */
STATREG_API int statreg_http_port(const statreg_http *server);

/*
 * Closes the port and every connection, and frees the server. It waits for a snapshot that is being
 * made, and never for a client. Call it before the registry is freed, and not from a callback. In a
 * forked child it only frees: the parent goes on serving. NULL is left alone.
 */
STATREG_API void statreg_http_stop(statreg_http *server);

STATREG_END_

#endif

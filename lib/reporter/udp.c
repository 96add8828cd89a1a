/*
 * The sinks that send StatsD and DogStatsD lines in datagrams, by UDP or to a Unix socket. A sink
 * stays with one of a name's addresses until that refuses a datagram, or the name no longer has it.
 */
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/error.h"
#include "reporter/sink.h"
#include "reporter/wait.h"

enum {
    UDP_PAYLOAD = 1432,  /* crosses Ethernet in one piece */
    UNIX_PAYLOAD = 8192, /* what Datadog's agent reads at once */
    /* A pause after each burst lets the server empty its socket's buffer. */
    BURST_DATAGRAMS = 8,
    RESOLVE_EVERY_MS = 1000,
    SLOW_RESOLVER_FACTOR = 10, /* routine lookups take no more than a tenth of the time */
};

static const char *line_end(const char *line, const char *end)
{
    const char *newline = memchr(line, '\n', (size_t)(end - line));
    return newline ? newline + 1 : end;
}

static bool lowers_gauge(const char *line, const char *end)
{
    const char *value = memchr(line, ':', (size_t)(end - line));
    return value && value[1] == '-' && value[strcspn(value, "|") + 1] == 'g';
}

/* A negative gauge stays with the line before it, which sets the gauge to 0. */
static const char *unit_end(const char *unit, const char *end)
{
    const char *first = line_end(unit, end), *second = line_end(first, end);
    return lowers_gauge(first, second) ? second : first;
}

/* A unit that is longer than the payload gets a datagram to itself. */
static size_t datagram_size(const char *start, const char *end, ptrdiff_t payload)
{
    const char *taken = unit_end(start, end);
    for (const char *next; taken < end && (next = unit_end(taken, end)) - start <= payload;)
        taken = next;
    return (size_t)(taken - start);
}

static bool same_address(const union srg_address *a, const union srg_address *b)
{
    return memcmp(&a->v6, &b->v6, sizeof a->v6) == 0;
}

/* If the name does not resolve now, its last addresses stay. */
static void resolve_server(struct srg_statsd_server *server)
{
    struct addrinfo hints = {.ai_socktype = SOCK_DGRAM, .ai_flags = AI_NUMERICSERV}, *found;
    uint64_t start_ms = srg_monotonic_ms();
    int result = getaddrinfo(server->host, strchr(server->host, '\0') + 1, &hints, &found);
    uint64_t end_ms = srg_monotonic_ms();
    server->resolve_at_ms = end_ms + RESOLVE_EVERY_MS + SLOW_RESOLVER_FACTOR * (end_ms - start_ms);
    if (result != 0)
        return;
    server->count = server->current = 0;
    for (const struct addrinfo *each = found; each && server->count < SRG_MOST_ADDRESSES;
         each = each->ai_next) {
        union srg_address *address = &server->addresses[server->count];
        *address = (union srg_address){.v6 = {0}};
        memcpy(address, each->ai_addr, MIN(each->ai_addrlen, sizeof *address));
        if (same_address(address, &server->connected))
            server->current = server->count;
        server->count++;
    }
    freeaddrinfo(found);
}

/* Gives the stream a new socket, or else none and -errno. */
static int connect_to(struct srg_stream *stream, const struct sockaddr *address, socklen_t size)
{
    int fd =
        srg_descriptor_keep(&stream->own, socket(address->sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    if (fd >= 0 && connect(fd, address, size) != 0)
        fd = -errno;
    if (fd >= 0)
        return srg_descriptor_stat(&stream->own, &stream->status);
    srg_descriptor_close(&stream->own);
    return fd;
}

/* Gives a socket that is connected to the current address, or -errno. */
static int connect_current(struct srg_sink *sink)
{
    struct srg_stream *stream = &sink->stream;
    const union srg_address *address = &sink->server.addresses[sink->server.current];
    int fd = srg_stream_get(stream), family = address->any.sa_family;
    if (fd >= 0 && same_address(address, &sink->server.connected))
        return fd;
    fd = connect_to(stream, &address->any,
                    family == AF_INET ? sizeof address->v4 : sizeof address->v6);
    if (fd >= 0)
        sink->server.connected = *address;
    return fd;
}

static int send_datagram(struct srg_sink *sink, const char *bytes, size_t size)
{
    return srg_stream_write(&sink->stream, bytes, size, &(size_t){0}, SRG_PATIENCE_MS);
}

/* On this host a closed port refuses a datagram before send returns, so it need not be lost. */
static int send_to_current(struct srg_sink *sink, const char *bytes, size_t size)
{
    int refusal = 0, fd = connect_current(sink);
    int error = fd < 0 ? fd : send_datagram(sink, bytes, size);
    if (!error && (fd = srg_stream_get(&sink->stream)) >= 0)
        getsockopt(fd, SOL_SOCKET, SO_ERROR, &refusal, &(socklen_t){sizeof refusal});
    return error ? error : -refusal;
}

static bool is_the_address_at_fault(int error)
{
    return error && error != -EMSGSIZE && error != -EAGAIN;
}

static int send_to_any(struct srg_sink *sink, const char *bytes, size_t size)
{
    struct srg_statsd_server *server = &sink->server;
    int error = -EHOSTUNREACH;
    for (size_t tried = 0; tried < server->count; tried++) {
        if (!is_the_address_at_fault(error = send_to_current(sink, bytes, size)))
            break;
        server->current = (server->current + 1) % server->count;
    }
    return error;
}

/* Whether the name has come to stand for anything else. */
static bool has_moved(struct srg_statsd_server *server)
{
    struct srg_statsd_server before = *server;
    resolve_server(server);
    for (size_t i = 0; i < server->count; i++)
        if (i >= before.count || !same_address(&server->addresses[i], &before.addresses[i]))
            return true;
    return false;
}

/* `*resolved` says that the name has been looked up for this report. */
static int send_to_host(struct srg_sink *sink, const char *bytes, size_t size, bool *resolved)
{
    int error = send_to_any(sink, bytes, size);
    if (!is_the_address_at_fault(error) || *resolved)
        return error;
    *resolved = true;
    return has_moved(&sink->server) ? send_to_any(sink, bytes, size) : error;
}

/* A connection is to a socket and not to its path, so a server that restarts needs a new one. */
static int send_to_path(struct srg_sink *sink, const char *bytes, size_t size)
{
    int error = send_datagram(sink, bytes, size);
    if (!is_the_address_at_fault(error))
        return error;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path, sink->path, strlen(sink->path));
    int fd = connect_to(&sink->stream, (struct sockaddr *)&address, sizeof address);
    return fd < 0 ? fd : send_datagram(sink, bytes, size);
}

static int send_lines(struct srg_sink *sink, const char *text, size_t size)
{
    bool by_udp = !sink->path;
    bool resolved = by_udp && srg_monotonic_ms() >= sink->server.resolve_at_ms;
    if (resolved)
        resolve_server(&sink->server);
    for (size_t count = 1; sink->sent < size; count++) {
        const char *datagram = text + sink->sent;
        size_t length = datagram_size(datagram, text + size, by_udp ? UDP_PAYLOAD : UNIX_PAYLOAD);
        int error = by_udp ? send_to_host(sink, datagram, length, &resolved)
                           : send_to_path(sink, datagram, length);
        /* One that is too long for the socket would never go, and would hold up all the others. */
        if (error == -EMSGSIZE && length > UDP_PAYLOAD)
            statreg_slot_add(sink->failures, 1);
        else if (error)
            return srg_fail(error, by_udp && !sink->server.count
                                       ? "the StatsD server's name does not resolve"
                                       : "sending to the StatsD server failed");
        sink->sent += length;
        if (by_udp && count % BURST_DATAGRAMS == 0)
            srg_nap_before(UINT64_MAX);
    }
    return 0;
}

/* NULL unless the target names a Unix socket, in either way that Datadog's clients do. */
static const char *path_in(const char *target)
{
    static const char *const schemes[] = {"unix://", "unixgram://"};
    for (size_t i = 0; i < sizeof schemes / sizeof *schemes; i++)
        if (strncmp(target, schemes[i], strlen(schemes[i])) == 0)
            return target + strlen(schemes[i]);
    return NULL;
}

/* The socket need not exist yet. */
static int take_path(struct srg_sink *sink, const char *path)
{
    if (path[0] != '/')
        return srg_fail(-EINVAL, "the StatsD socket's path is not absolute, as in unix:///path");
    if (strlen(path) >= sizeof((struct sockaddr_un *)0)->sun_path)
        return srg_fail(-ENAMETOOLONG, "the StatsD socket's path is too long for a Unix socket");
    return srg_sink_set_path(sink, path);
}

static int parse_target(struct srg_statsd_server *server, const char *target)
{
    const char *colon = strrchr(target, ':');
    size_t length = colon ? (size_t)(colon - target) : 0;
    bool bracketed = length > 2 && target[0] == '[' && colon[-1] == ']';
    uint64_t port;
    if (length == 0 || (!bracketed && memchr(target, ':', length)) ||
        !srg_parse_positive(colon + 1, &port) || port > UINT16_MAX)
        return srg_fail(-EINVAL,
                        "the StatsD address is not host:port, [IPv6 address]:port or unix:///path");
    server->host = srg_format_path("%.*s%c%s", (int)length - 2 * bracketed, target + bracketed,
                                   '\0', colon + 1);
    return server->host ? 0 : -ENOMEM;
}

/* A name may come to resolve, and a network may come up, as at boot. */
static int open_socket(struct srg_sink *sink, const struct statreg_sink *options)
{
    struct srg_statsd_server *server = &sink->server;
    sink->format = options->type == STATREG_SINK_STATSD ? STATREG_STATSD : STATREG_DOGSTATSD;
    const char *path = path_in(options->target);
    if (path)
        return take_path(sink, path);
    int error = parse_target(server, options->target);
    if (error)
        return error;
    resolve_server(server);
    if (!server->count && strpbrk(server->host, " \t\r\n/:[]@\"'"))
        return srg_fail(-EHOSTUNREACH, "the StatsD server's name is neither a host nor an address");
    for (; server->current < server->count; server->current++)
        if ((error = connect_current(sink)) >= 0 || error == -ENETUNREACH ||
            error == -EHOSTUNREACH || error == -EADDRNOTAVAIL)
            return 0;
    return error ? srg_fail(error, "no socket to the StatsD server can be opened") : 0;
}

const struct srg_sink_type srg_statsd_sink = {
    .name = "statsd", .open = open_socket, .write = send_lines};
const struct srg_sink_type srg_dogstatsd_sink = {
    .name = "dogstatsd", .open = open_socket, .write = send_lines};

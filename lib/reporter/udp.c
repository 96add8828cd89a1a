/* The sinks that send StatsD and DogStatsD lines in datagrams. */
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

#include "base/error.h"
#include "reporter/sink.h"

enum {
    PAYLOAD_MAX = 1432, /* crosses Ethernet in one piece */
    /* A pause after each burst lets the server empty its socket's buffer. */
    BURST_DATAGRAMS = 8,
    PAUSE_NS = 1000000,
};

static const char *line_end(const char *line, const char *end)
{
    const char *newline = memchr(line, '\n', (size_t)(end - line));
    return newline ? newline + 1 : end;
}

static bool lowers_gauge(const char *line, const char *end)
{
    return memmem(line, (size_t)(end - line), ":-", 2) && end[-2] == 'g';
}

/* A negative StatsD gauge stays with the line before it, which sets the gauge to 0. */
static const char *unit_end(const struct srg_sink *sink, const char *unit, const char *end)
{
    const char *first = line_end(unit, end), *second = line_end(first, end);
    return sink->format == STATREG_STATSD && lowers_gauge(first, second) ? second : first;
}

/* A unit that is longer than the payload gets a datagram to itself. */
static size_t datagram_size(const struct srg_sink *sink, const char *start, const char *end)
{
    const char *taken = unit_end(sink, start, end);
    for (const char *next;
         taken < end && (next = unit_end(sink, taken, end)) - start <= PAYLOAD_MAX;)
        taken = next;
    return (size_t)(taken - start);
}

/* On this host a closed port refuses a datagram before send returns, so it need not be lost. */
static int send_datagram(int fd, const char *bytes, size_t size)
{
    size_t sent = 0;
    int refusal = 0, error = srg_write_rest(fd, bytes, size, &sent);
    if (!error)
        getsockopt(fd, SOL_SOCKET, SO_ERROR, &refusal, &(socklen_t){sizeof refusal});
    return error ? error : -refusal;
}

static int send_lines(struct srg_sink *sink, const char *text, size_t size)
{
    for (size_t count = 1; sink->sent < size; count++) {
        size_t length = datagram_size(sink, text + sink->sent, text + size);
        /* One that is too long for UDP would never go, and would hold up all the others. */
        int error = send_datagram(sink->file.fd, text + sink->sent, length);
        if (error == -EMSGSIZE && length > PAYLOAD_MAX)
            statreg_slot_add(sink->failures, 1);
        else if (error)
            return srg_fail(error, "sending to the StatsD server failed");
        sink->sent += length;
        if (count % BURST_DATAGRAMS == 0)
            nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    }
    return 0;
}

static int resolve(const char *address, struct addrinfo **found)
{
    const char *colon = strrchr(address, ':');
    size_t length = colon ? (size_t)(colon - address) : 0;
    bool bracketed = length > 2 && address[0] == '[' && colon[-1] == ']';
    uint64_t port;
    if (length == 0 || (!bracketed && memchr(address, ':', length)) ||
        !srg_parse_positive(colon + 1, &port) || port > UINT16_MAX)
        return srg_fail(-EINVAL, "the StatsD address is not host:port or [IPv6 address]:port");

    char *host = bracketed ? strndup(address + 1, length - 2) : strndup(address, length);
    if (!host)
        return srg_no_memory();
    struct addrinfo hints = {.ai_socktype = SOCK_DGRAM, .ai_flags = AI_NUMERICSERV};
    int result = getaddrinfo(host, colon + 1, &hints, found);
    free(host);
    if (result == EAI_MEMORY)
        return srg_no_memory();
    return result ? srg_fail(-EHOSTUNREACH, "the StatsD server's name does not resolve") : 0;
}

static int open_socket(struct srg_sink *sink, const struct statreg_sink *options)
{
    sink->format = options->type == STATREG_SINK_STATSD ? STATREG_STATSD : STATREG_DOGSTATSD;
    struct addrinfo *found;
    int error = resolve(options->target, &found);
    if (error)
        return error;
    for (const struct addrinfo *server = found; server; server = server->ai_next) {
        error = srg_descriptor_socket(&sink->file, server->ai_family, SOCK_DGRAM | SOCK_NONBLOCK);
        if (!error && connect(sink->file.fd, server->ai_addr, server->ai_addrlen) != 0)
            error = -errno;
        if (!error)
            break;
        srg_descriptor_close(&sink->file);
    }
    freeaddrinfo(found);
    return error ? srg_fail(error, "no socket to the StatsD server can be opened") : 0;
}

const struct srg_sink_type srg_statsd_sink = {
    .name = "statsd", .open = open_socket, .write = send_lines};
const struct srg_sink_type srg_dogstatsd_sink = {
    .name = "dogstatsd", .open = open_socket, .write = send_lines};

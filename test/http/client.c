#include "client.h"

#include <arpa/inet.h>
#include <poll.h>

statreg_http *server;

int stop_and_teardown(void **state)
{
    statreg_http_stop(server);
    server = NULL;
    return fixture_teardown(state);
}

void start(const struct statreg_http_options *options)
{
    server = statreg_http_start(options && options->fill ? NULL : registry, 0, options);
    assert_non_null(server);
}

int dial(void)
{
    struct sockaddr_in to = {
        .sin_family = AF_INET,
        .sin_port = htons((uint16_t)statreg_http_port(server)),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
    struct timeval patience = {.tv_sec = PATIENCE_MS / 1000};
    int client = socket(AF_INET, SOCK_STREAM, 0);

    assert_ok(setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience));
    assert_ok(setsockopt(client, SOL_SOCKET, SO_RCVBUF, &(int){65536}, sizeof(int)));
    assert_ok(connect(client, (struct sockaddr *)&to, sizeof to));
    return client;
}

void say(int client, const char *text)
{
    assert_int_equal(send(client, text, strlen(text), MSG_NOSIGNAL), strlen(text));
}

const char *hear(int client)
{
    static char reply[16384];
    size_t size = 0;
    ssize_t got;

    while ((got = read(client, reply + size, sizeof reply - 1 - size)) > 0)
        size += (size_t)got;
    assert_int_equal(got, 0);
    close(client);
    reply[size] = '\0';
    return reply;
}

const char *ask(const char *request, const char *headers)
{
    char text[1024];
    int client = dial();

    snprintf(text, sizeof text, "%s HTTP/1.1\r\nHost: localhost\r\n%s\r\n", request, headers);
    say(client, text);
    return hear(client);
}

const char *body_of(const char *reply)
{
    assert_has(reply, "\r\n\r\n");
    return strstr(reply, "\r\n\r\n") + 4;
}

bool hung_up(int client, int wait_ms)
{
    return poll(&(struct pollfd){.fd = client, .events = POLLRDHUP}, 1, wait_ms) == 1;
}

void assert_has_at(const char *text, const char *part, const char *file, int line)
{
    if (strstr(text, part))
        return;
    print_error("\"%s\" is not in:\n%s\n", part, text);
    _fail(file, line);
}

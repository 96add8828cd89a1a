/* A server for each test, and a client on bare sockets, so that it can misbehave. */
#ifndef TEST_HTTP_CLIENT_H
#define TEST_HTTP_CLIENT_H

#include <unistd.h>

#include <statreg/http.h>

#include "support.h"

#define PATIENCE_MS 60000

extern statreg_http *server;
int stop_and_teardown(void **state);
#define WITH_SERVER(name) cmocka_unit_test_setup_teardown(name, fixture_setup, stop_and_teardown)

/* Serves the fixture's registry, unless the options have a callback. */
void start(const struct statreg_http_options *options);

int dial(void);
void say(int client, const char *text);

/* Reads to the end and closes. The text lasts until the next call. */
const char *hear(int client);
/* The reply to a line such as "GET /metrics", with header lines that each end in CRLF. */
const char *ask(const char *request, const char *headers);
const char *body_of(const char *reply);

/* Whether the server hangs up within the time. It reads nothing. */
bool hung_up(int client, int wait_ms);

#define assert_has(text, part) assert_has_at((text), (part), __FILE__, __LINE__)
void assert_has_at(const char *text, const char *part, const char *file, int line);

#endif

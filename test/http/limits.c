/* Slow and vanishing clients, the connection cap, and what the host is left with. */
#include <arpa/inet.h>
#include <signal.h>
#include <sys/wait.h>

#include "client.h"

#define REQUEST "GET /metrics.json HTTP/1.0\r\n\r\n"
#define OK "HTTP/1.1 200 "

/* Longer than any test waits, so a timeout cannot be what frees the server. */
#define FOREVER_MS (10 * PATIENCE_MS)

/* 12 MB of JSON, which is more than the kernel buffers for a client that does not read. */
static void add_a_large_page(void)
{
    char key[4000];

    memset(key, '\1', sizeof key);
    for (int i = 0; i < 512; i++) {
        snprintf(key + sizeof key - 8, 8, "%d", i);
        assert_ok(statreg_add(registry, key, 1));
    }
}

static int dial_and_stall_in_the_reply(void)
{
    int client = dial();
    char first;

    say(client, REQUEST);
    assert_int_equal(read(client, &first, 1), 1);
    return client;
}

TEST(a_client_that_drips_is_cut_off)
{
    start(&(struct statreg_http_options){.timeout_ms = 200});
    int client = dial();
    const char *request = "GET /metrics HTTP/1.1\r\nX: ";

    /* Too few bytes to fill the server's buffer, which would also end the connection. */
    for (int drips = 0; !hung_up(client, 20); drips++) {
        assert_true(drips < PATIENCE_MS / 20);
        send(client, *request ? request++ : "x", 1, MSG_NOSIGNAL);
    }
    close(client);
}

TEST(a_client_that_never_reads_is_cut_off)
{
    add_a_large_page();
    start(&(struct statreg_http_options){.timeout_ms = 500});
    int client = dial();

    send(client, REQUEST, strlen(REQUEST), MSG_NOSIGNAL);
    assert_true(hung_up(client, PATIENCE_MS));
    close(client);
}

TEST(slow_clients_hold_up_neither_a_request_nor_stop)
{
    add_a_large_page();
    start(&(struct statreg_http_options){.timeout_ms = FOREVER_MS});
    int slow[] = {dial(), dial(), dial_and_stall_in_the_reply()};
    say(slow[1], "GET /met");

    assert_has(ask("GET /none", ""), "HTTP/1.1 404 ");
    for (size_t i = 0; i < COUNT_OF(slow); i++)
        assert_false(hung_up(slow[i], 0));
    statreg_http_stop(server);
    server = NULL;
    assert_true(hung_up(slow[0], PATIENCE_MS));
    for (size_t i = 0; i < COUNT_OF(slow); i++)
        close(slow[i]);
}

TEST(at_the_cap_a_newcomer_takes_the_place_of_one_slow_client)
{
    start(&(struct statreg_http_options){.max_connections = 2, .timeout_ms = FOREVER_MS});
    int oldest = dial(), second = dial();

    assert_has(ask("GET /metrics", ""), OK);
    assert_true(hung_up(oldest, PATIENCE_MS));
    close(oldest);
    say(second, REQUEST);
    assert_has(hear(second), OK);
}

TEST(a_burst_beyond_the_cap_is_served_in_turn)
{
    int clients[40];

    start(&(struct statreg_http_options){.max_connections = 2});
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        say(clients[i] = dial(), REQUEST);
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        assert_has(hear(clients[i]), OK);
}

static int fill_if_signals_are_blocked(void *context, statreg_snapshot *out)
{
    sigset_t mask;

    (void)context;
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    if (!sigismember(&mask, SIGPIPE) || !sigismember(&mask, SIGTERM))
        return -EINTR;
    return statreg_publish(registry, out, 0);
}

TEST(a_client_that_vanishes_raises_no_signal)
{
    sigset_t mask;

    signal(SIGPIPE, SIG_DFL);
    start(
        &(struct statreg_http_options){.fill = fill_if_signals_are_blocked, .max_connections = 1});
    assert_has(ask("GET /metrics", ""), OK);
    add_a_large_page();
    close(dial_and_stall_in_the_reply());
    assert_has(ask("GET /none", ""), "HTTP/1.1 404 ");

    assert_true(signal(SIGPIPE, SIG_DFL) == SIG_DFL);
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    assert_false(sigismember(&mask, SIGPIPE));
}

/* The address of the one socket in this process that is on the server's port. */
static const char *bound_address(void)
{
    for (int file = 0; file < 1024; file++) {
        struct sockaddr_in at = {0};
        if (getsockname(file, (struct sockaddr *)&at, &(socklen_t){sizeof at}) == 0 &&
            at.sin_family == AF_INET && ntohs(at.sin_port) == statreg_http_port(server))
            return inet_ntoa(at.sin_addr);
    }
    return "none";
}

TEST(it_binds_loopback_unless_told_otherwise)
{
    start(NULL);
    assert_string_equal(bound_address(), "127.0.0.1");
    statreg_http_stop(server);
    start(&(struct statreg_http_options){.address = "127.0.0.2"});
    assert_string_equal(bound_address(), "127.0.0.2");
}

TEST(a_restart_gets_the_same_port)
{
    start(NULL);
    int port = statreg_http_port(server);
    assert_has(ask("GET /metrics", ""), OK);
    statreg_http_stop(server);
    server = statreg_http_start(registry, port, NULL);
    assert_int_equal(statreg_http_port(server), port);
    assert_has(ask("GET /metrics", ""), OK);
}

TEST(a_stop_in_a_forked_child_leaves_the_parent_serving)
{
    int status;

    start(NULL);
    assert_has(ask("GET /metrics", ""), OK);
    pid_t child = fork();
    if (child == 0) {
        statreg_http_stop(server);
        _exit(0);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_has(ask("GET /metrics", ""), OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SERVER(a_client_that_drips_is_cut_off),
        WITH_SERVER(a_client_that_never_reads_is_cut_off),
        WITH_SERVER(slow_clients_hold_up_neither_a_request_nor_stop),
        WITH_SERVER(at_the_cap_a_newcomer_takes_the_place_of_one_slow_client),
        WITH_SERVER(a_burst_beyond_the_cap_is_served_in_turn),
        WITH_SERVER(a_client_that_vanishes_raises_no_signal),
        WITH_SERVER(it_binds_loopback_unless_told_otherwise),
        WITH_SERVER(a_restart_gets_the_same_port),
        WITH_SERVER(a_stop_in_a_forked_child_leaves_the_parent_serving),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Hosts that close their descriptors, fork into the background, or have small stacks. */
#include <arpa/inet.h>
#include <sys/epoll.h>
#include <sys/wait.h>

#include "../host/daemon.h"
#include "client.h"

#define OK "HTTP/1.1 200 "

static int hosts;

/* An epoll instance has the same inode as the server's, and never polls as ready. */
static int open_hosts_file(void **state)
{
    hosts = above_recycled(epoll_create1(0));
    return fixture_setup(state);
}

static int close_recycled(void **state)
{
    statreg_http_stop(server);
    server = NULL;
    require_recycled_untouched(hosts);
    for (int number = FIRST_RECYCLED; number < END_OF_RECYCLED; number++)
        close(number);
    close(hosts);
    return fixture_teardown(state);
}

/* A connection that meets the old socket as it goes is reset. */
static void wait_until_served(void)
{
    struct sockaddr_in at = {
        AF_INET, htons((uint16_t)statreg_http_port(server)), {htonl(INADDR_LOOPBACK)}, {0}};
    const char request[] = "GET /metrics HTTP/1.0\r\n\r\n";
    for (char reply[sizeof OK] = ""; strcmp(reply, OK) != 0; usleep(10000)) {
        int client = socket(AF_INET, SOCK_STREAM, 0);
        if (connect(client, (struct sockaddr *)&at, sizeof at) == 0 &&
            send(client, request, strlen(request), MSG_NOSIGNAL) > 0)
            recv(client, reply, sizeof reply - 1, MSG_WAITALL);
        close(client);
    }
}

TEST(the_server_comes_back_on_its_port)
{
    start(NULL);
    int idle = above_recycled(dial());
    assert_has(ask("GET /metrics", ""), OK);
    usleep(100000); /* the thread closes that connection; a check and its use are two steps */
    recycle_descriptors(hosts);
    wait_until_served();
    assert_true(hung_up(idle, PATIENCE_MS));
    close(idle);
}

static int recycle_once(void *first, statreg_snapshot *out)
{
    if (*(bool *)first)
        recycle_descriptors(hosts);
    *(bool *)first = false;
    return statreg_publish(registry, out, 0);
}

TEST(a_reply_is_not_sent_to_a_descriptor_recycled_meanwhile)
{
    static bool first = true;
    start(&(struct statreg_http_options){.fill = recycle_once, .context = &first});
    int client = above_recycled(dial());
    say(client, "GET /metrics HTTP/1.0\r\n\r\n");
    assert_string_equal(hear(client), "");
    wait_until_served();
}

TEST(a_stop_needs_no_descriptor)
{
    start(NULL);
    usleep(100000);
    recycle_descriptors(hosts);
}

static int news[2];

/* The child tells the port, and lives until the test closes the other end. */
static void daemonize(bool take_over)
{
    server = statreg_http_start(registry, 0, NULL);
    int port = statreg_http_port(server);
    if (fork() != 0)
        _exit(usleep(take_over ? 200000 : 0));
    if (take_over) {
        statreg_http_stop(server);
        require(statreg_http_start(registry, port, NULL));
    }
    require(write(news[1], &port, sizeof port) == sizeof port);
    _exit(read(news[1], &port, 1) != 0);
}

static int port_of_daemon(bool take_over)
{
    int port;
    assert_ok(socketpair(AF_UNIX, SOCK_STREAM, 0, news));
    pid_t parent = fork();
    close(news[parent == 0 ? 0 : 1]);
    if (parent == 0)
        daemonize(take_over);
    assert_int_equal(read(news[0], &port, sizeof port), sizeof port);
    assert_int_equal(waitpid(parent, NULL, 0), parent);
    return port;
}

TEST(a_child_holds_the_port_only_if_it_serves)
{
    assert_null(statreg_http_start(registry, port_of_daemon(true), NULL));
    assert_int_equal(statreg_last_error_code(), -EADDRINUSE);
    close(news[0]);
    assert_non_null(server = statreg_http_start(registry, port_of_daemon(false), NULL));
    close(news[0]);
}

static void *serve_a_page(void *unused)
{
    require((server = statreg_http_start(registry, 0, NULL)));
    wait_until_served();
    statreg_http_stop(server);
    server = NULL;
    return unused;
}

TEST(the_least_stack_is_enough)
{
    assert_ok(statreg_add(registry, "hits", 1));
    run_on_least_stack(serve_a_page);
}

#define RECYCLING(name) cmocka_unit_test_setup_teardown(name, open_hosts_file, close_recycled)

int main(void)
{
    const struct CMUnitTest tests[] = {
        RECYCLING(the_server_comes_back_on_its_port),
        RECYCLING(a_reply_is_not_sent_to_a_descriptor_recycled_meanwhile),
        RECYCLING(a_stop_needs_no_descriptor),
        WITH_SERVER(a_child_holds_the_port_only_if_it_serves),
        WITH_SERVER(the_least_stack_is_enough),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

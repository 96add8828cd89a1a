/* Hosts that close their descriptors, fork into the background, have small stacks, or just exit. */
#include <arpa/inet.h>
#include <sys/file.h>

#include "common.h"
#include "daemon.h"

#define TRACE_LOG                                         \
    {                                                     \
        .type = STATREG_SINK_TRACE_LOG, .target = "trace" \
    }

static int statsd;

static void start_every_sink(void)
{
    struct sockaddr_in at = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    char target[32];
    statsd = above_recycled(socket(AF_INET, SOCK_DGRAM, 0));
    require(bind(statsd, (struct sockaddr *)&at, sizeof at) == 0);
    require(getsockname(statsd, (struct sockaddr *)&at, &(socklen_t){sizeof at}) == 0);
    snprintf(target, sizeof target, "127.0.0.1:%d", ntohs(at.sin_port));
    require(try_start(NEVER_MS, {.type = STATREG_SINK_STATSD, .target = target},
                      {.type = STATREG_SINK_FILE, .target = "totals", .format = STATREG_JSON},
                      {.type = STATREG_SINK_JSON_LINES, .target = "log"},
                      {.type = STATREG_SINK_DIRECTORY, .target = "."}, TRACE_LOG) == 0);
    require(flush() == 0 && recv(statsd, target, sizeof target, 0) > 0);
}

static void stop_every_sink(void)
{
    char text[8] = "";
    count_hits(4);
    require(stop() == 0);
    require(recv(statsd, text, 7, 0) == 7 && strcmp(text, "hits:4|") == 0);
    require(logged_hits(text_of("totals"), 1) == 4 && logged_hits(text_of("log"), 2) == 4);
}

static size_t count_held_locks(void)
{
    glob_t found;
    size_t held = 0;
    require(glob("*.lock", 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        int fd = open(found.gl_pathv[i], O_RDONLY);
        held += flock(fd, LOCK_SH | LOCK_NB) != 0;
        close(fd);
    }
    globfree(&found);
    return held;
}

/* The host's own way to the log has the same inode as ours, and the same number. */
static void report_across_recycling(void)
{
    start_every_sink();
    int hosts = above_recycled(open("log", O_WRONLY));
    recycle_descriptors(hosts);
    int status;
    if (fork() == 0) {
        require(stop() == 0);
        require_recycled_untouched(hosts);
        _exit(0);
    }
    require(wait(&status) > 0 && status == 0);
    stop_every_sink();
    require_recycled_untouched(hosts);
    require(count_held_locks() == 0);
}

TEST(recycled_descriptors_are_left_alone_and_every_sink_goes_on)
{
    in_child(report_across_recycling);
}

static void keep_locks_across_recycling(void)
{
    start_every_sink();
    recycle_descriptors(above_recycled(creat("hosts", 0600)));
    require(flush() == 0 && count_held_locks() == 2);
}

TEST(a_worker_that_closed_its_descriptors_is_not_taken_for_dead)
{
    in_child(keep_locks_across_recycling);
}

static void report_without_standard_streams(void)
{
    require(close(STDIN_FILENO) == 0 && close(STDOUT_FILENO) == 0);
    start_every_sink();
    require(fcntl(STDIN_FILENO, F_GETFD) < 0 && fcntl(STDOUT_FILENO, F_GETFD) < 0);
    stop_every_sink();
}

TEST(no_sink_takes_the_number_of_a_standard_stream)
{
    in_child(report_without_standard_streams);
}

static void *use_every_sink(void *unused)
{
    start_every_sink();
    stop_every_sink();
    return unused;
}

static void report_on_least_stack(void)
{
    run_on_least_stack(use_every_sink);
}

TEST(the_least_stack_is_enough)
{
    in_child(report_on_least_stack);
}

static int verdict[2];

static void daemonize(void)
{
    require(try_start(NEVER_MS, TRACE_LOG) == 0);
    if (fork() != 0) {
        usleep(200000);
        return;
    }
    require(stop() == 0 && try_start(NEVER_MS, TRACE_LOG) == 0 && write(verdict[1], "", 1) == 1);
}

TEST(a_daemon_takes_over_its_parents_trace_log)
{
    char byte;
    assert_ok(pipe(verdict));
    in_child(daemonize);
    close(verdict[1]);
    assert_int_equal(read(verdict[0], &byte, 1), 1);
    close(verdict[0]);
}

static void start_from_environment(void)
{
    require(clearenv() == 0 && setenv("STATREG_JSON_LINES", "log", 1) == 0);
    require(setenv("STATREG_INTERVAL_MS", "3600000", 1) == 0);
    require(statreg_reporter_start_from_env(&reporter, registry) == 0);
    count_hits(1);
}

static void count_at_exit(void)
{
    count_hits(2);
}

static void exit_after_a_child_did(void)
{
    require(atexit(count_at_exit) == 0);
    start_from_environment();
    if (fork() == 0)
        exit(0);
    require(wait(NULL) > 0 && !*text_of("log"));
    exit(0);
}

static void stop_at_exit(void)
{
    require(stop() == 0);
}

static void exit_with_a_handler_that_stops(void)
{
    require(atexit(stop_at_exit) == 0);
    start_from_environment();
    exit(0);
}

TEST(an_exit_writes_the_last_interval_once)
{
    in_child(exit_after_a_child_did);
    assert_int_equal(logged_hits(text_of("log"), 1), 3);
    in_child(exit_with_a_handler_that_stops);
    assert_int_equal(logged_hits(text_of("log"), 2), 4);
}

static int64_t never_return(void *unused)
{
    (void)unused;
    return pause();
}

static void exit_with_a_stuck_gauge(void)
{
    start_from_environment();
    require(statreg_watch_new(registry, "stuck", NULL, never_return, NULL));
    exit(0);
}

TEST(a_report_that_is_stuck_does_not_hang_the_exit)
{
    in_child(exit_with_a_stuck_gauge);
    assert_string_equal(text_of("log"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_DIRECTORY(recycled_descriptors_are_left_alone_and_every_sink_goes_on),
        IN_DIRECTORY(a_worker_that_closed_its_descriptors_is_not_taken_for_dead),
        IN_DIRECTORY(no_sink_takes_the_number_of_a_standard_stream),
        IN_DIRECTORY(the_least_stack_is_enough),
        IN_DIRECTORY(a_daemon_takes_over_its_parents_trace_log),
        IN_DIRECTORY(an_exit_writes_the_last_interval_once),
        IN_DIRECTORY(a_report_that_is_stuck_does_not_hang_the_exit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

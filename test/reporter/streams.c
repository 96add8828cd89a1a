/* JSON Lines to standard output, to pipes that are shared or stall, and to logs that were cut. */
#include <sys/socket.h>
#include <sys/stat.h>

#include "common.h"

#define LINES(path)                                       \
    {                                                     \
        .type = STATREG_SINK_JSON_LINES, .target = (path) \
    }

static int ends[2];
static const char *output_name;

static const char *read_all(int fd)
{
    static char text[1 << 22];
    size_t size = 0;
    for (ssize_t got; (got = read(fd, text + size, sizeof text - 1 - size)) > 0;)
        size += (size_t)got;
    text[size] = '\0';
    return text;
}

static void add_keys(int count)
{
    for (int i = 0; i < count; i++) {
        char key[32];
        snprintf(key, sizeof key, "route/%d", i);
        require(statreg_add(registry, key, 1) == 0);
    }
}

static void print_around_a_report(void)
{
    require(dup2(ends[1], STDOUT_FILENO) >= 0 && dup2(ends[1], 40) >= 0);
    dprintf(STDOUT_FILENO, "{\"first\":1}\n");
    require(try_start(NEVER_MS, LINES(output_name)) == 0);
    count_hits(3);
    require(stop() == 0);
    dprintf(STDOUT_FILENO, "{\"last\":1}\n");
}

TEST(standard_output_may_be_a_socket_or_a_file_under_any_name)
{
    assert_ok(symlink("/dev/stdout", "link"));
    const char *names[] = {"/dev/stdout", "/dev/fd/40", "/proc/self/fd/1", "link"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        output_name = names[i];
        assert_ok(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
        in_child(print_around_a_report);
        close(ends[1]);
        assert_int_equal(logged_hits(read_all(ends[0]), 3), 3);
        close(ends[0]);

        ends[1] = creat("out", 0600);
        in_child(print_around_a_report);
        close(ends[1]);
        assert_int_equal(logged_hits(text_of("out"), 3), 3);
    }
}

TEST(a_descriptor_that_is_named_is_not_followed_to_another_file)
{
    assert_int_equal(try_start(NEVER_MS, LINES("/dev/fd/40")), -EBADF);
    int first = creat("first", 0600), second = creat("second", 0600);
    assert_int_equal(dup2(first, 40), 40);
    start(NEVER_MS, LINES("/dev/fd/40"));
    assert_int_equal(dup2(second, 40), 40);
    assert_int_equal(stop(), -EBADF);
    assert_string_equal(text_of("second"), "");
    assert_ok(close(first) | close(second) | close(40));
}

static void report_through_two_sinks(void)
{
    alarm(60);
    require(dup2(ends[1], STDOUT_FILENO) >= 0);
    add_keys(300);
    require(try_start(NEVER_MS, LINES("/dev/stdout"), LINES("/dev/stdout")) == 0);
    for (int i = 0; i < 5; i++) {
        count_hits(1);
        require((i < 4 ? flush() : stop()) == 0);
    }
    _exit(0);
}

TEST(workers_that_share_a_pipe_keep_their_lines_whole)
{
    assert_ok(pipe(ends));
    assert_true(fcntl(ends[0], F_SETPIPE_SZ, 1) > 0);
    for (int i = 0; i < 4; i++)
        if (fork() == 0)
            report_through_two_sinks();
    close(ends[1]);
    assert_int_equal(logged_hits(read_all(ends[0]), 40), 40);
    for (int status; wait(&status) > 0;)
        assert_int_equal(status, 0);
    close(ends[0]);
}

/* With no further report, the line ends as soon as the reader is back, and frees the pipe. */
TEST(a_blocking_pipe_that_stalls_holds_up_no_flush)
{
    char name[32], byte = 0;
    assert_ok(pipe(ends));
    add_keys(fcntl(ends[0], F_SETPIPE_SZ, 1) / 20);
    snprintf(name, sizeof name, "/dev/fd/%d", ends[1]);
    start(NEVER_MS, LINES(name));
    assert_int_equal(flush(), -EAGAIN);
    assert_false(fcntl(ends[1], F_GETFL) & O_NONBLOCK);
    while (byte != '\n')
        assert_int_equal(read(ends[0], &byte, 1), 1);
    close(ends[0]);
    assert_int_equal(stop(), -EPIPE);
    close(ends[1]);
}

TEST(the_reader_of_a_named_pipe_may_come_and_go)
{
    assert_ok(mkfifo("pipe", 0600));
    start(NEVER_MS, LINES("pipe"));
    for (int i = 0; i < 2; i++) {
        count_hits(1);
        assert_int_equal(flush(), -EPIPE);
        int reader = open("pipe", O_RDONLY | O_NONBLOCK);
        count_hits(2);
        assert_ok(flush());
        assert_int_equal(logged_hits(read_all(reader), 2), 3);
        close(reader);
    }
}

TEST(a_line_starts_afresh_after_one_that_was_cut)
{
    write_file("log", "{\"cut");
    start(NEVER_MS, LINES("log"));
    count_hits(1);
    assert_ok(flush());
    assert_memory_equal(text_of("log"), "{\"cut\n", 6);
    assert_int_equal(logged_hits(text_of("log") + 6, 1), 1);

    /* Truncated by a rotation, and then cut by another worker's crash. */
    write_file("log", "{");
    count_hits(2);
    assert_ok(flush());
    assert_ok(stop());
    assert_memory_equal(text_of("log"), "{\n", 2);
    assert_int_equal(logged_hits(text_of("log") + 2, 2), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_DIRECTORY(standard_output_may_be_a_socket_or_a_file_under_any_name),
        IN_DIRECTORY(a_descriptor_that_is_named_is_not_followed_to_another_file),
        IN_DIRECTORY(workers_that_share_a_pipe_keep_their_lines_whole),
        IN_DIRECTORY(a_blocking_pipe_that_stalls_holds_up_no_flush),
        IN_DIRECTORY(the_reader_of_a_named_pipe_may_come_and_go),
        IN_DIRECTORY(a_line_starts_afresh_after_one_that_was_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The sinks that write files and send datagrams, working and failing. */
#include <arpa/inet.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "common.h"

/* Flushes with no room for a file to grow past `size`. The SIGXFSZ must not end the process. */
static int flush_within(size_t size)
{
    struct rlimit before;
    assert_ok(getrlimit(RLIMIT_FSIZE, &before));
    assert_ok(setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, before.rlim_max}));
    int error = flush();
    assert_ok(setrlimit(RLIMIT_FSIZE, &before));
    return error;
}

TEST(a_replaced_file_holds_totals_and_is_always_whole)
{
    statreg_counter brief;
    assert_ok(statreg_counter_open(&brief, registry, "brief", NULL));
    start(NEVER_MS, {.type = STATREG_SINK_FILE, .target = "now.json", .format = STATREG_JSON});
    statreg_counter_add(&brief, 9);
    statreg_release(&brief.handle);
    assert_ok(statreg_add(registry, "hits", 1));
    assert_ok(flush());
    assert_ok(statreg_add(registry, "hits", 2));
    assert_int_equal(flush_within(10), -EFBIG);
    assert_int_equal(json_counter(text_of("now.json"), "hits"), 1);
    assert_int_equal(count_files("*"), 1);

    assert_ok(mkdir("elsewhere", 0700));
    assert_ok(chdir("elsewhere"));
    assert_ok(stop());
    assert_int_equal(json_counter(text_of("../now.json"), "hits"), 3);
    assert_int_equal(json_counter(text_of("../now.json"), "brief"), 9);
}

TEST(a_short_write_leaves_no_half_line)
{
    start(NEVER_MS, {.type = STATREG_SINK_JSON_LINES, .target = "log"});
    assert_ok(statreg_add(registry, "hits", 1));
    assert_ok(flush());
    size_t size = strlen(text_of("log"));
    assert_ok(statreg_add(registry, "hits", 2));
    assert_int_equal(flush_within(size + 10), -EFBIG);
    assert_int_equal(strlen(text_of("log")), size);

    assert_ok(rename("log", "log.1"));
    assert_ok(statreg_add(registry, "hits", 4));
    assert_ok(stop());
    assert_int_equal(json_counter(text_of("log.1"), "hits"), 1);
    const char *text = text_of("log");
    assert_memory_equal(text, "{\"", 2);
    assert_int_equal(json_counter(text, "hits"), 2);
    assert_int_equal(json_counter(strchr(text, '\n'), "hits"), 4);
}

TEST(a_line_cut_short_by_a_full_pipe_is_finished_later)
{
    static char text[1 << 16];
    assert_ok(mkfifo("pipe", 0600));
    int fd = open("pipe", O_RDONLY | O_NONBLOCK), room = fcntl(fd, F_SETPIPE_SZ, 1);
    assert_true(room > 0);
    for (int i = 0; i <= room / 1000; i++) {
        snprintf(text, sizeof text, "%01000d", i);
        assert_ok(statreg_add(registry, text, 1));
    }
    start(NEVER_MS, {.type = STATREG_SINK_JSON_LINES, .target = "pipe"});
    assert_int_equal(flush(), -EAGAIN);
    assert_true(fcntl(fd, F_SETPIPE_SZ, 8 * room) > 0);
    assert_ok(stop());

    int lines = 0, depth = 0;
    for (ssize_t size; (size = read(fd, text, sizeof text)) > 0;)
        for (ssize_t i = 0; i < size; i++) {
            depth += (text[i] == '{') - (text[i] == '}');
            assert_true(text[i] != '\n' || depth == 0);
            lines += text[i] == '\n';
        }
    assert_int_equal(lines, 2);
    close(fd);
}

static struct sockaddr_in server_address;

static int start_server(enum statreg_sink_type type)
{
    server_address = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
    struct sockaddr *address = (struct sockaddr *)&server_address;
    socklen_t size = sizeof server_address;
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    assert_ok(setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){1 << 20}, sizeof(int)));
    assert_ok(bind(fd, address, size));
    assert_ok(getsockname(fd, address, &size));
    char target[32];
    snprintf(target, sizeof target, "127.0.0.1:%d", ntohs(server_address.sin_port));
    start(NEVER_MS, {.type = type, .target = target});
    return fd;
}

static const char *receive(int fd)
{
    static char text[1 << 16];
    ssize_t size = recv(fd, text, sizeof text - 1, 0);
    assert_in_range(size, 1, 1432);
    assert_int_equal(text[size - 1], '\n');
    text[size] = '\0';
    return text;
}

TEST(datagrams_hold_whole_lines_and_whole_negative_gauges)
{
    int fd = start_server(STATREG_SINK_STATSD), counters = 0, gauges = 0;
    for (int i = 0; i < 10000; i++) {
        char key[16];
        snprintf(key, sizeof key, "k%d", i);
        struct statreg_stat stat = {
            .name = key, .kind = i % 5 ? STATREG_COUNTER : STATREG_GAUGE, .value = i % 5 ? 1 : -5};
        assert_ok(statreg_update_stat(registry, &stat));
    }
    assert_ok(stop());
    while (counters + gauges < 10000)
        for (const char *line = receive(fd); *line == 'k'; line = strchr(line, '\n') + 1) {
            long key = strtol(line + 1, NULL, 10);
            char expected[64];
            int size = key % 5 ? sprintf(expected, "k%ld:1|c\n", key)
                               : sprintf(expected, "k%ld:0|g\nk%ld:-5|g\n", key, key);
            assert_memory_equal(line, expected, (size_t)size);
            line += size - 1;
            ++*(key % 5 ? &counters : &gauges);
        }
    assert_int_equal(gauges, 2000);
    close(fd);
}

TEST(a_gauges_count_is_sent_unsigned)
{
    int fd = start_server(STATREG_SINK_STATSD);
    struct statreg_stat stat = {.name = "level",
                                .kind = STATREG_GAUGE,
                                .options = &(struct statreg_options){.range = true},
                                .count = UINT64_C(1) << 63};
    assert_ok(statreg_update_stat(registry, &stat));
    assert_ok(stop());
    assert_non_null(strstr(receive(fd), "level__count:9223372036854775808|c\n"));
    close(fd);
}

TEST(counts_wait_for_a_server_that_is_down)
{
    int fd = start_server(STATREG_SINK_DOGSTATSD);
    /* Connected to itself, the server refuses everyone else but keeps its port. */
    assert_ok(connect(fd, (struct sockaddr *)&server_address, sizeof server_address));
    for (int i = 0; i < 3; i++) {
        assert_ok(statreg_add(registry, "hits", 5));
        assert_int_equal(flush(), -ECONNREFUSED);
    }
    close(fd);
    fd = socket(AF_INET, SOCK_DGRAM, 0);
    assert_ok(bind(fd, (struct sockaddr *)&server_address, sizeof server_address));
    assert_ok(stop());
    assert_string_equal(receive(fd), "hits:5|c\nstatreg.reporter.failures:0|c|#sink:dogstatsd\n");
    assert_string_equal(receive(fd), "hits:10|c\nstatreg.reporter.failures:3|c|#sink:dogstatsd\n");
    close(fd);
}

static int bind_agent(void)
{
    const struct sockaddr_un address = {AF_UNIX, "agent"};
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0);
    unlink(address.sun_path);
    assert_ok(bind(fd, (const struct sockaddr *)&address, sizeof address));
    return fd;
}

static const char *agent_target(void)
{
    static char target[128];
    snprintf(target, sizeof target, "unix://%s/agent", directory);
    return target;
}

/* Empties the socket, and adds up its counts for the keys that start with "hits". */
static int64_t drain_hits(int fd)
{
    static char text[1 << 16];
    int64_t hits = 0;
    for (ssize_t size; (size = recv(fd, text, sizeof text - 1, 0)) > 0;) {
        assert_in_range(size, 1, 8192);
        assert_int_equal(text[size - 1], '\n');
        text[size] = '\0';
        for (const char *line = text; (line = strstr(line, "hits")); line++)
            hits += strtoll(strchr(line, ':') + 1, NULL, 10);
    }
    return hits;
}

TEST(counts_wait_for_a_unix_socket_that_is_missing_or_restarts)
{
    assert_ok(setenv("STATREG_DOGSTATSD", agent_target(), 1));
    assert_ok(statreg_reporter_start_from_env(&reporter, registry));
    assert_ok(unsetenv("STATREG_DOGSTATSD"));
    count_hits(1);
    assert_int_equal(flush(), -ENOENT);
    int fd = bind_agent();
    count_hits(2);
    assert_ok(flush());
    assert_string_equal(receive(fd), "hits:1|c\nstatreg.reporter.failures:0|c|#sink:dogstatsd\n");
    assert_int_equal(drain_hits(fd), 2);

    close(fd);
    fd = bind_agent();
    count_hits(4);
    assert_ok(flush());
    assert_int_equal(drain_hits(fd), 4);

    close(fd);
    count_hits(8);
    assert_int_equal(flush(), -ECONNREFUSED);
    fd = bind_agent();
    assert_ok(stop());
    assert_int_equal(drain_hits(fd), 8);
    close(fd);
}

TEST(counts_wait_for_room_in_a_unix_socket)
{
    int fd = bind_agent();
    /* A sender's own buffer may fill first, so the queue is full once a new one can send nothing.
     */
    for (bool sent = true; sent;) {
        int filler = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0);
        assert_ok(connect(filler, (struct sockaddr *)&(struct sockaddr_un){AF_UNIX, "agent"},
                          sizeof(struct sockaddr_un)));
        for (sent = false; send(filler, "\n", 1, 0) == 1;)
            sent = true;
        close(filler);
    }
    start(NEVER_MS, {.type = STATREG_SINK_STATSD, .target = agent_target()});
    for (int i = 0; i < 2000; i++) {
        char key[16];
        snprintf(key, sizeof key, "hits%d", i);
        assert_ok(statreg_add(registry, key, 3));
    }
    assert_int_equal(flush(), -EAGAIN);
    int64_t hits = drain_hits(fd);
    assert_ok(stop());
    assert_int_equal(hits + drain_hits(fd), 6000);
    close(fd);
}

TEST(a_path_that_no_unix_socket_can_have_is_refused)
{
    char target[256];
    snprintf(target, sizeof target, "unixgram://%s/%0108d", directory, 0);
    assert_int_equal(try_start(NEVER_MS, {.type = STATREG_SINK_STATSD, .target = target}),
                     -ENAMETOOLONG);
    assert_int_equal(try_start(NEVER_MS, {.type = STATREG_SINK_STATSD, .target = "unix://agent"}),
                     -EINVAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_DIRECTORY(a_replaced_file_holds_totals_and_is_always_whole),
        IN_DIRECTORY(a_short_write_leaves_no_half_line),
        IN_DIRECTORY(a_line_cut_short_by_a_full_pipe_is_finished_later),
        IN_DIRECTORY(datagrams_hold_whole_lines_and_whole_negative_gauges),
        IN_DIRECTORY(a_gauges_count_is_sent_unsigned),
        IN_DIRECTORY(counts_wait_for_a_server_that_is_down),
        IN_DIRECTORY(counts_wait_for_a_unix_socket_that_is_missing_or_restarts),
        IN_DIRECTORY(counts_wait_for_room_in_a_unix_socket),
        IN_DIRECTORY(a_path_that_no_unix_socket_can_have_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What the server answers, and what its start call refuses. */
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "client.h"

#define TEXT "Content-Type: text/plain; version=0.0.4; charset=utf-8\r\n"
#define OPEN "application/openmetrics-text"

TEST(the_accept_header_chooses_the_format)
{
    static const struct {
        const char *accept;
        bool openmetrics;
    } cases[] = {
        {"", false},
        {"*/*", false},
        {"text/html, application/json", false},
        {OPEN, true},
        {OPEN ";version=1.0.0," OPEN ";version=0.0.1;q=0.75,text/plain;version=0.0.4;q=0.5", true},
        {OPEN ";version=1.0.0;escaping=allow-utf-8;q=0.6,text/plain;version=1.0.0;q=0.7", true},
        {"application/vnd.google.protobuf;q=0.9," OPEN ";q=0.2,*/*;q=0.1", true},
        {"Application/OpenMetrics-Text ; Version=\"1.0.0\" ; Q=0.501 , text/plain;q=0.5", true},
        {OPEN ";q=0.999,text/plain", false},
        {OPEN ";q=0.5,text/*;q=0.6", false},
        {"text/plain," OPEN, false},
        {"*/*," OPEN, true},
        {OPEN ";version=2.0.0", false},
        {OPEN "ual", false},
        {OPEN ";q=0", false},
        {OPEN ";q=1.5", false},
        {OPEN ";q=0.x", false},
        {OPEN ";q=", false},
        {"a/b;note=\"\\\"," OPEN ",\"", false},
        {",;=,;," OPEN ";\"\\", true},
        {"text/plain;q=0.1\r\naccept: " OPEN, true},
    };

    assert_ok(statreg_add(registry, "jobs", 3));
    start(NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char header[512];
        snprintf(header, sizeof header, "Accept: %s\r\n", cases[i].accept);
        const char *reply = ask("GET /metrics", header);
        if ((strstr(reply, "\n# EOF\n") != NULL) != cases[i].openmetrics)
            fail_msg("the wrong format for %s", header);
        assert_has(reply, cases[i].openmetrics ? "Content-Type: " OPEN "; version=1.0.0;" : TEXT);
        assert_has(reply, "\njobs_total 3\n");
    }
    assert_has(ask("GET /metrics?x=1", ""), TEXT);
}

TEST(head_has_the_headers_of_get_and_no_body)
{
    char length[64];

    assert_ok(statreg_add(registry, "jobs", 3));
    start(NULL);
    snprintf(length, sizeof length, "Content-Length: %zu\r\n",
             strlen(body_of(ask("GET /metrics", ""))));
    const char *reply = ask("HEAD /metrics", "");
    assert_has(reply, "HTTP/1.1 200 ");
    assert_has(reply, TEXT);
    assert_has(reply, length);
    assert_string_equal(body_of(reply), "");
}

TEST(other_paths_and_methods_are_refused)
{
    start(NULL);
    assert_has(ask("GET /index.html", ""), "HTTP/1.1 404 ");
    assert_has(ask("GET /metrics/more", ""), "HTTP/1.1 404 ");
    const char *reply = ask("POST /metrics", "Content-Length: 1000000000\r\n");
    assert_has(reply, "HTTP/1.1 405 ");
    assert_has(reply, "Allow: GET, HEAD\r\n");
    assert_has(ask("GET /metrics", ""), "HTTP/1.1 200 ");
}

TEST(scrapes_and_other_readers_do_not_disturb_each_other)
{
    start(NULL);
    assert_ok(statreg_add(registry, "jobs", 3));
    assert_has(ask("GET /metrics", ""), "\njobs_total 3\n");
    publish(STATREG_RESET);
    assert_flat("jobs", 3);
    assert_ok(statreg_add(registry, "jobs", 4));
    assert_has(ask("GET /metrics", ""), "\njobs_total 7\n");
}

TEST(patterns_choose_the_keys_of_the_json_page)
{
    assert_ok(statreg_add(registry, "shown", 41));
    assert_ok(statreg_add(registry, "hidden", 1));
    start(&(struct statreg_http_options){.patterns = (const char *[]){"sh*"}, .pattern_count = 1});
    const char *reply = ask("GET /metrics.json", "");
    assert_has(reply, "Content-Type: application/json\r\n");
    assert_has(reply, "\"key\":\"shown\"");
    assert_has(reply, "\"value\":41");
    assert_null(strstr(reply, "hidden"));
}

static int fail_twice_then_fill(void *context, statreg_snapshot *out)
{
    int *calls = context;

    if (++*calls <= 2)
        return *calls == 1 ? statreg_fail(-EIO, "the folder is gone") : -EIO;
    statreg_add(registry, "fills", 1);
    return statreg_publish(registry, out, 0);
}

TEST(a_callback_fills_the_snapshot_of_each_request)
{
    static int calls;

    start(&(struct statreg_http_options){.fill = fail_twice_then_fill, .context = &calls});
    const char *reply = ask("GET /metrics", "");
    assert_has(reply, "HTTP/1.1 500 ");
    assert_string_equal(body_of(reply), "the folder is gone\n");
    assert_string_equal(body_of(ask("GET /metrics", "")), "the snapshot could not be filled\n");
    assert_has(ask("GET /metrics", ""), "\nfills_total 1\n");
    assert_has(ask("GET /metrics", ""), "\nfills_total 2\n");
}

TEST(the_accept_encoding_header_chooses_gzip)
{
    static const struct {
        const char *codings;
        bool gzip;
    } cases[] = {
        {"", false},
        {"gzip", true},
        {"br, GZIP ; Q = 0.5", true},
        {"*", true},
        {"deflate, gzipped", false},
        {"gzip;q=0", false},
        {"*, gzip;q=0.000", false},
        {"*;q=0", false},
        {"gzip;q=0.5, identity", false},
        {"br\r\naccept-encoding: x-gzip", true},
    };

    assert_ok(statreg_add(registry, "jobs", 3));
    start(NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char header[128];
        snprintf(header, sizeof header, "Accept-Encoding: %s\r\n", cases[i].codings);
        const char *reply = ask("GET /metrics", header);
        if ((strstr(reply, "Content-Encoding: gzip\r\n") != NULL) != cases[i].gzip)
            fail_msg("the wrong coding for %s", header);
        assert_has(body_of(reply), cases[i].gzip ? "\x1f\x8b" : "jobs_total 3");
        assert_has(reply, "Vary: Accept, Accept-Encoding\r\n");
    }
}

static int64_t count_call(void *calls)
{
    return __atomic_add_fetch((int *)calls, 1, __ATOMIC_RELAXED);
}

static uint64_t count_reading(void *readings)
{
    __atomic_add_fetch((int *)readings, 1, __ATOMIC_RELAXED);
    return __atomic_load_n(&fake_now_ns, __ATOMIC_RELAXED);
}

TEST(a_window_is_kept_unasked_and_takes_nothing_from_scrapes)
{
    static int calls, readings;
    statreg_counter gone;

    use_fake_clock();
    assert_ok(statreg_set_clock(count_reading, &readings));
    assert_non_null(statreg_watch_new(registry, "calls", NULL, count_call, &calls));
    assert_ok(statreg_add(registry, "jobs", 1000));
    assert_ok(statreg_counter_open(&gone, registry, "gone", NULL));
    statreg_counter_add(&gone, 9);
    statreg_release(&gone.handle);
    fake_now_ns += UINT64_C(100000000000);
    start(NULL);

    /* Only a tick reads the clock, and the server answers when that is over. */
    int before = __atomic_load_n(&readings, __ATOMIC_RELAXED);
    for (int left = PATIENCE_MS; __atomic_load_n(&readings, __ATOMIC_RELAXED) == before; left -= 10)
        assert_true(poll(NULL, 0, 10) == 0 && left > 0);
    assert_has(ask("GET /none", ""), "HTTP/1.1 404 ");
    assert_int_equal(__atomic_load_n(&calls, __ATOMIC_RELAXED), 0);

    assert_ok(statreg_add(registry, "jobs", 7));
    __atomic_add_fetch(&fake_now_ns, UINT64_C(60000000000), __ATOMIC_RELAXED);
    const char *reply = ask("GET /metrics.json?window=1m", "");
    assert_has(reply, "\"interval_ns\":60000000000,");
    assert_has(reply, "\"value\":7}");
    assert_has(reply, "\"value\":1}");
    assert_has(ask("GET /metrics.json?window=1h", ""), "\"value\":1007}");
    assert_has(ask("GET /", ""), ">jobs<td><td>0.116667<td>7<td>1007<td>");
    assert_has(ask("GET /metrics", ""), "\ngone_total 9\n");
}

TEST(a_bad_window_is_explained)
{
    static const char *const cases[][2] = {
        {"", "whole number"},          {"=", "whole number"},
        {"=-5s", "whole number"},      {"=1.5h", "whole number"},
        {"=5%3Cb%3E", "whole number"}, {"=0s", "longer than 0"},
        {"=25h", "too long"},          {"=99999999999999999999999ms", "too long"},
    };
    start(NULL);
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        char request[128];
        snprintf(request, sizeof request, "GET /%s?window%s", i % 2 ? "" : "metrics.json",
                 cases[i / 2][0]);
        const char *reply = ask(request, "");
        assert_has(reply, "HTTP/1.1 400 ");
        assert_has(body_of(reply), cases[i / 2][1]);
    }
    assert_has(ask("GET /metrics.json?window=24h", ""), "HTTP/1.1 200 ");
    assert_has(ask("GET /metrics?window=x", ""), "HTTP/1.1 200 ");
    assert_int_equal(statreg_http_keep_window(server, 86400001), -ERANGE);
}

static int publish_with(void *flags, statreg_snapshot *out)
{
    return statreg_publish(registry, out, __atomic_load_n((unsigned *)flags, __ATOMIC_RELAXED));
}

TEST(a_callback_gives_a_window_if_it_gives_totals)
{
    static unsigned flags;

    start(&(struct statreg_http_options){.fill = publish_with, .context = &flags});
    assert_ok(statreg_add(registry, "jobs", 3));
    assert_has(ask("GET /metrics.json?window=1h", ""), "\"value\":3}");
    assert_ok(statreg_add(registry, "jobs", 4));
    assert_has(ask("GET /metrics.json?window=1h", ""), "\"value\":7}");
    __atomic_store_n(&flags, STATREG_RESET, __ATOMIC_RELAXED);
    assert_has(ask("GET /metrics.json?window=1h", ""), "a window needs totals");
}

TEST(the_page_for_people_keeps_text_as_text)
{
    statreg_counter counter;
    assert_ok(statreg_counter_open(&counter, registry, "<i>&\x1b",
                                   &(struct statreg_options){.help = "\"><script>"}));
    start(NULL);
    statreg_counter part;
    assert_ok(statreg_counter_open(&part, registry, "part",
                                   &(struct statreg_options){.ratio = "<r> = part / whole"}));
    statreg_counter_add(&part, 1);
    assert_ok(statreg_add(registry, "whole", 4));
    const char *reply = ask("GET /?window=5m", "");
    assert_has(reply, "&#60;r&#62;<td colspan=\"2\"><td>0.25<td>0.25<");
    assert_has(reply, "Content-Type: text/html; charset=utf-8\r\n");
    assert_has(reply, "The window of 5m");
    assert_has(reply, " title=\"&#34;&#62;&#60;script&#62;\">&#60;i&#62;&#38;\\u001b<td>");
}

TEST(a_socket_that_is_given_is_served_and_left_listening)
{
    struct sockaddr_un at = {.sun_family = AF_UNIX};
    socklen_t size = sizeof at;
    int input = dup(0);
    close(0);
    assert_int_equal(socket(AF_UNIX, SOCK_STREAM, 0), 0);
    assert_ok(bind(0, (struct sockaddr *)&at, sizeof at.sun_family)); /* picks a free name */
    assert_null(statreg_http_start_on_socket(registry, 0, NULL));
    assert_has(statreg_last_error(), "listens");
    assert_null(statreg_http_start_on_socket(registry, -1, NULL));
    assert_int_equal(statreg_last_error_code(), -EBADF);
    assert_ok(listen(0, 4));
    assert_ok(getsockname(0, (struct sockaddr *)&at, &size));

    assert_ok(statreg_add(registry, "jobs", 3));
    for (int run = 0; run < 2; run++) {
        int client = socket(AF_UNIX, SOCK_STREAM, 0);
        assert_ok(connect(client, (struct sockaddr *)&at, size));
        say(client, "GET /metrics HTTP/1.0\r\n\r\n");
        assert_non_null(server = statreg_http_start_on_socket(registry, 0, NULL));
        assert_int_equal(statreg_http_port(server), 0);
        assert_has(hear(client), "\njobs_total 3\n");
        statreg_http_stop(server);
        server = NULL;
    }
    dup2(input, 0);
    close(input);
}

#define assert_refused(source, port, error, reason, ...)                                    \
    do {                                                                                    \
        assert_null(                                                                        \
            statreg_http_start(source, port, &(struct statreg_http_options){__VA_ARGS__})); \
        assert_int_equal(statreg_last_error_code(), -(error));                              \
        assert_has(statreg_last_error(), reason);                                           \
    } while (0)

TEST(a_start_that_fails_says_why)
{
    start(NULL);
    assert_refused(registry, statreg_http_port(server), EADDRINUSE, "in use", 0);
    assert_refused(registry, 65536, EINVAL, "port", 0);
    assert_refused(registry, -1, EINVAL, "port", 0);
    assert_refused(NULL, 0, EFAULT, "registry", 0);
    assert_refused(registry, 0, EINVAL, "numeric", .address = "localhost");
    assert_refused(registry, 0, EINVAL, "max_connections", .max_connections = 1025);
    assert_refused(registry, 0, EINVAL, "fill", .fill = fail_twice_then_fill);
    assert_refused(registry, 0, EINVAL, "reserved", .reserved[3] = 1);
    assert_int_equal(statreg_http_port(NULL), -EFAULT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SERVER(the_accept_header_chooses_the_format),
        WITH_SERVER(head_has_the_headers_of_get_and_no_body),
        WITH_SERVER(other_paths_and_methods_are_refused),
        WITH_SERVER(scrapes_and_other_readers_do_not_disturb_each_other),
        WITH_SERVER(patterns_choose_the_keys_of_the_json_page),
        WITH_SERVER(a_callback_fills_the_snapshot_of_each_request),
        WITH_SERVER(the_accept_encoding_header_chooses_gzip),
        WITH_SERVER(a_window_is_kept_unasked_and_takes_nothing_from_scrapes),
        WITH_SERVER(a_bad_window_is_explained),
        WITH_SERVER(a_callback_gives_a_window_if_it_gives_totals),
        WITH_SERVER(the_page_for_people_keeps_text_as_text),
        WITH_SERVER(a_socket_that_is_given_is_served_and_left_listening),
        WITH_SERVER(a_start_that_fails_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What the server answers, and what its start call refuses. */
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
    assert_has(ask("GET /", ""), "HTTP/1.1 404 ");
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
        WITH_SERVER(a_start_that_fails_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

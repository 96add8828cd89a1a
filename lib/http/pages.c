#include "pages.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <statreg/format.h>
#include <statreg/snapshot.h>

#include "accept.h"
#include "gzip.h"
#include "home.h"

struct page {
    enum statreg_format format;
    const char *type;
};

static const struct page home = {.type = "text/html; charset=utf-8"};
static const struct page json = {STATREG_JSON, "application/json"};
static const struct page prometheus = {STATREG_PROMETHEUS,
                                       "text/plain; version=0.0.4; charset=utf-8"};
static const struct page openmetrics = {
    STATREG_OPENMETRICS,
    "application/openmetrics-text; version=1.0.0; charset=utf-8; escaping=underscores"};
static const struct page protobuf = {
    .type = "application/vnd.google.protobuf; proto=io.prometheus.client.MetricFamily; "
            "encoding=delimited"};

enum MHD_Result srg_send(struct MHD_Connection *connection, struct srg_reply reply)
{
    const char *const headers[][2] = {
        {"Content-Type", reply.type},
        {"X-Content-Type-Options", "nosniff"},
        {"Vary", "Accept, Accept-Encoding"},
        {"Cache-Control", "no-store"},
        {"Allow", "GET, HEAD"},
        {"Connection", "close"},
        {"Content-Encoding", reply.is_gzipped ? "gzip" : NULL},
        {"Content-Security-Policy",
         reply.type == home.type ? "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
                                 : NULL},
    };
    struct MHD_Response *response =
        reply.body ? MHD_create_response_from_buffer(reply.size, reply.body, MHD_RESPMEM_MUST_FREE)
                   : NULL;
    if (!response) {
        free(reply.body);
        return MHD_NO;
    }

    enum MHD_Result result = MHD_YES;
    for (size_t i = 0; i < sizeof headers / sizeof *headers && result == MHD_YES; i++)
        if (headers[i][1])
            result = MHD_add_response_header(response, headers[i][0], headers[i][1]);
    if (result == MHD_YES)
        result = MHD_queue_response(connection, reply.status, response);
    MHD_destroy_response(response);
    return result;
}

static struct srg_reply refuse(unsigned status, const char *reason)
{
    char *body;
    int size = asprintf(&body, "%s\n", reason);
    return (struct srg_reply){status, "text/plain; charset=utf-8", size < 0 ? NULL : body,
                              (size_t)size, false};
}

static enum MHD_Result weigh_header(void *choice, enum MHD_ValueKind kind, const char *name,
                                    const char *value)
{
    (void)kind;
    if (value && strcasecmp(name, "Accept") == 0)
        srg_weigh_accept(choice, value);
    return MHD_YES;
}

static enum MHD_Result weigh_coding(void *codings, enum MHD_ValueKind kind, const char *name,
                                    const char *value)
{
    (void)kind;
    if (value && strcasecmp(name, "Accept-Encoding") == 0)
        srg_weigh_codings(codings, value);
    return MHD_YES;
}

static const struct page *find_page(struct MHD_Connection *connection, const char *path)
{
    if (strcmp(path, "/") == 0)
        return &home;
    if (strcmp(path, "/metrics.json") == 0)
        return &json;
    if (strcmp(path, "/metrics") != 0)
        return NULL;

    static const struct page *const pages[] = {
        [SRG_TEXT] = &prometheus, [SRG_OPENMETRICS] = &openmetrics, [SRG_PROTOBUF] = &protobuf};
    struct srg_choice choice = {0};
    MHD_get_connection_values(connection, MHD_HEADER_KIND, weigh_header, &choice);
    return pages[choice.exposition];
}

struct request {
    const struct page *page;
    const char *window; /* NULL for totals */
    uint64_t window_ms;
};

/* Gives the reason for a refusal, or NULL. */
static const char *find_window(struct MHD_Connection *connection, struct request *request)
{
    static const struct {
        const char *name;
        uint64_t ms;
    } units[] = {{"ms", 1}, {"", 1000}, {"s", 1000}, {"m", 60000}, {"h", 3600000}};
    const char *text = "60s";
    bool given = MHD_lookup_connection_value_n(connection, MHD_GET_ARGUMENT_KIND, "window",
                                               strlen("window"), &text, NULL) == MHD_YES;
    if (request->page != &home && !(request->page == &json && given))
        return NULL;

    size_t digits = text ? strspn(text, "0123456789") : 0;
    for (size_t i = 0; digits && i < sizeof units / sizeof *units; i++) {
        if (strcmp(text + digits, units[i].name) != 0)
            continue;
        uint64_t number = strtoull(text, NULL, 10);
        if (number > SRG_LONGEST_WINDOW_MS / units[i].ms)
            return "the window is too long: the longest is 24h";
        request->window = text;
        request->window_ms = number * units[i].ms;
        return number ? NULL : "the window must be longer than 0";
    }
    return "the window must be a whole number of ms, s, m or h, such as 60s";
}

static int write_home(const struct srg_source *source, const struct request *request, FILE *stream)
{
    statreg_snapshot *totals = statreg_snapshot_new();
    int error = totals
                    ? srg_recent_read(source->recent, request->window_ms, source->snapshot, totals)
                    : -ENOMEM;
    if (!error)
        error = srg_write_home(source->snapshot, totals, request->window, stream);
    statreg_snapshot_free(totals);
    return error;
}

static int write_snapshot(const struct srg_source *source, const struct request *request,
                          FILE *stream)
{
    /* A callback that fails without a reason must not show an earlier request's. */
    statreg_fail(0, "the snapshot could not be filled");
    int error = request->window
                    ? srg_recent_read(source->recent, request->window_ms, source->snapshot, NULL)
                    : source->fill(source->context, source->snapshot);
    if (error)
        return error;
    if (request->page == &protobuf)
        return srg_protobuf_write(source->protobuf, source->snapshot, stream);
    return statreg_snapshot_write(source->snapshot, request->page->format, stream);
}

/* The caller frees *body, after a failure too. */
static int render(const struct srg_source *source, const struct request *request, char **body,
                  size_t *size)
{
    FILE *stream = open_memstream(body, size);
    if (!stream)
        return statreg_fail(-ENOMEM, "out of memory");
    int error = (request->page == &home ? write_home : write_snapshot)(source, request, stream);
    if ((fclose(stream) != 0 || !*body) && !error)
        return statreg_fail(-ENOMEM, "out of memory");
    return error;
}

struct srg_reply srg_answer(const struct srg_source *source, struct MHD_Connection *connection,
                            const char *method, const char *path)
{
    struct request request = {.page = find_page(connection, path)};
    if (!request.page)
        return refuse(MHD_HTTP_NOT_FOUND, "the pages are /, /metrics and /metrics.json");
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return refuse(MHD_HTTP_METHOD_NOT_ALLOWED, "the methods are GET and HEAD");
    const char *reason = find_window(connection, &request);
    if (reason)
        return refuse(MHD_HTTP_BAD_REQUEST, reason);

    struct srg_reply reply = {.status = MHD_HTTP_OK, .type = request.page->type};
    if (render(source, &request, &reply.body, &reply.size) != 0) {
        free(reply.body);
        return refuse(MHD_HTTP_INTERNAL_SERVER_ERROR, statreg_last_error());
    }
    struct srg_codings codings = {0};
    MHD_get_connection_values(connection, MHD_HEADER_KIND, weigh_coding, &codings);
    reply.is_gzipped = srg_wants_gzip(&codings) && srg_gzip(&reply.body, &reply.size);
    return reply;
}

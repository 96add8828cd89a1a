#include "pages.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <statreg/format.h>

#include "accept.h"

struct page {
    enum statreg_format format;
    const char *type;
};

static const struct page json = {STATREG_JSON, "application/json"};
static const struct page prometheus = {STATREG_PROMETHEUS,
                                       "text/plain; version=0.0.4; charset=utf-8"};
static const struct page openmetrics = {
    STATREG_OPENMETRICS,
    "application/openmetrics-text; version=1.0.0; charset=utf-8; escaping=underscores"};

enum MHD_Result srg_send(struct MHD_Connection *connection, struct srg_reply reply)
{
    const char *const headers[][2] = {
        {"Content-Type", reply.type}, {"X-Content-Type-Options", "nosniff"},
        {"Vary", "Accept"},           {"Cache-Control", "no-store"},
        {"Allow", "GET, HEAD"},       {"Connection", "close"},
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
                              (size_t)size};
}

static enum MHD_Result weigh_header(void *choice, enum MHD_ValueKind kind, const char *name,
                                    const char *value)
{
    (void)kind;
    if (value && strcasecmp(name, "Accept") == 0)
        srg_weigh_accept(choice, value);
    return MHD_YES;
}

static const struct page *find_page(struct MHD_Connection *connection, const char *path)
{
    if (strcmp(path, "/metrics.json") == 0)
        return &json;
    if (strcmp(path, "/metrics") != 0)
        return NULL;

    struct srg_choice choice = {0};
    MHD_get_connection_values(connection, MHD_HEADER_KIND, weigh_header, &choice);
    return choice.openmetrics ? &openmetrics : &prometheus;
}

/* The caller frees *body, after a failure too. */
static int render(const struct srg_source *source, enum statreg_format format, char **body,
                  size_t *size)
{
    /* A callback that fails without a reason must not show an earlier request's. */
    statreg_fail(0, "the snapshot could not be filled");
    int error = source->fill(source->context, source->snapshot);
    if (error)
        return error;

    FILE *stream = open_memstream(body, size);
    if (!stream)
        return statreg_fail(-ENOMEM, "out of memory");
    error = statreg_snapshot_write(source->snapshot, format, stream);
    if ((fclose(stream) != 0 || !*body) && !error)
        return statreg_fail(-ENOMEM, "out of memory");
    return error;
}

struct srg_reply srg_answer(const struct srg_source *source, struct MHD_Connection *connection,
                            const char *method, const char *path)
{
    const struct page *page = find_page(connection, path);
    if (!page)
        return refuse(MHD_HTTP_NOT_FOUND, "the pages are /metrics and /metrics.json");
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return refuse(MHD_HTTP_METHOD_NOT_ALLOWED, "the methods are GET and HEAD");

    char *body = NULL;
    size_t size = 0;
    if (render(source, page->format, &body, &size) != 0) {
        free(body);
        return refuse(MHD_HTTP_INTERNAL_SERVER_ERROR, statreg_last_error());
    }
    return (struct srg_reply){MHD_HTTP_OK, page->type, body, size};
}

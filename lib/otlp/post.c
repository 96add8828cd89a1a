/*
 * libcurl is loaded at the first push, on the exporter's thread: linking it would slow every start
 * of a program, and the caller's stack may be too small to load it.
 */
#include "post.h"

#include <curl/curl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/param.h>
#include <sys/socket.h>

#define LIBRARY "libcurl.so.4"
#define FIND(library, name) (curl.name = dlsym(library, "curl_" #name))

enum {
    LONGEST_REPLY = 64 << 10
};

static struct {
    __typeof__(curl_global_init) *global_init;
    __typeof__(curl_easy_init) *easy_init;
    __typeof__(curl_easy_setopt) *easy_setopt;
    __typeof__(curl_easy_perform) *easy_perform;
    __typeof__(curl_easy_getinfo) *easy_getinfo;
    __typeof__(curl_easy_strerror) *easy_strerror;
    __typeof__(curl_easy_cleanup) *easy_cleanup;
    __typeof__(curl_slist_append) *slist_append;
    __typeof__(curl_slist_free_all) *slist_free_all;
    bool is_loaded;
} curl;

struct srg_otlp_connection {
    CURL *handle;
    struct curl_slist *headers;
    bool (*give_up)(void *context);
    void *context;
    char cause[CURL_ERROR_SIZE];
    size_t size;
    uint8_t reply[LONGEST_REPLY];
};

static void load_curl(void)
{
    void *library = dlopen(LIBRARY, RTLD_NOW);

    curl.is_loaded = library && FIND(library, global_init) && FIND(library, easy_init) &&
                     FIND(library, easy_setopt) && FIND(library, easy_perform) &&
                     FIND(library, easy_getinfo) && FIND(library, easy_strerror) &&
                     FIND(library, easy_cleanup) && FIND(library, slist_append) &&
                     FIND(library, slist_free_all) &&
                     curl.global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
}

static size_t keep_reply(const char *bytes, size_t one, size_t size, void *context)
{
    struct srg_otlp_connection *connection = context;
    size_t kept = MIN(one * size, LONGEST_REPLY - connection->size);

    memcpy(connection->reply + connection->size, bytes, kept);
    connection->size += kept;
    return kept;
}

static int check_patience(void *context, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                          curl_off_t sent)
{
    struct srg_otlp_connection *connection = context;

    (void)to_get, (void)got, (void)to_send, (void)sent;
    return connection->give_up(connection->context);
}

/* Older versions of libcurl leave their sockets to programs that the host starts. */
static curl_socket_t open_socket(void *context, curlsocktype purpose, struct curl_sockaddr *address)
{
    (void)context, (void)purpose;
    return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

/* To libcurl, "name:" drops a header of its own, and "name;" sends an empty one. */
static bool add_header(struct srg_otlp_connection *connection, const char *name, const char *mark,
                       const char *value)
{
    char *line;
    if (asprintf(&line, "%s%s%s", name, mark, value) < 0)
        return false;
    struct curl_slist *longer = curl.slist_append(connection->headers, line);
    free(line);
    if (longer)
        connection->headers = longer;
    return longer;
}

static bool add_headers(struct srg_otlp_connection *connection,
                        const struct srg_otlp_settings *settings)
{
    bool added = add_header(connection, "Content-Type", ": ", "application/x-protobuf") &&
                 add_header(connection, "Expect", ":", "") &&
                 (!settings->is_gzip || add_header(connection, "Content-Encoding", ": ", "gzip"));

    for (size_t i = 0; i < settings->headers.count && added; i++) {
        const char *value = settings->headers.items[i].value;
        value += strspn(value, " \t");
        added = add_header(connection, settings->headers.items[i].name, *value ? ": " : ";", value);
    }
    return added;
}

/* A redirection is not followed, since it would take the user's headers to another server. */
static bool configure(struct srg_otlp_connection *connection,
                      const struct srg_otlp_settings *settings)
{
    CURL *handle = connection->handle;
    char agent[64];

    snprintf(agent, sizeof agent, "statreg-OTLP-Exporter-C/%s", statreg_version());
    curl.easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl.easy_setopt(handle, CURLOPT_ERRORBUFFER, connection->cause);
    curl.easy_setopt(handle, CURLOPT_HTTPHEADER, connection->headers);
    curl.easy_setopt(handle, CURLOPT_WRITEFUNCTION, keep_reply);
    curl.easy_setopt(handle, CURLOPT_WRITEDATA, connection);
    curl.easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, check_patience);
    curl.easy_setopt(handle, CURLOPT_XFERINFODATA, connection);
    curl.easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    curl.easy_setopt(handle, CURLOPT_OPENSOCKETFUNCTION, open_socket);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    curl.easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L); /* a timeout does not wait for the resolver */
#endif
    /* libcurl would take a proxy from the environment even in a set-user-ID program. */
    return !(getauxval(AT_SECURE) && curl.easy_setopt(handle, CURLOPT_PROXY, "")) &&
           !(settings->certificate &&
             curl.easy_setopt(handle, CURLOPT_CAINFO, settings->certificate)) &&
           !(settings->client_certificate &&
             curl.easy_setopt(handle, CURLOPT_SSLCERT, settings->client_certificate)) &&
           !(settings->client_key &&
             curl.easy_setopt(handle, CURLOPT_SSLKEY, settings->client_key)) &&
           !curl.easy_setopt(handle, CURLOPT_USERAGENT, agent) &&
           !curl.easy_setopt(handle, CURLOPT_URL, settings->url);
}

struct srg_otlp_connection *srg_otlp_connect(const struct srg_otlp_settings *settings,
                                             bool (*give_up)(void *context), void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load_curl);
    if (!curl.is_loaded) {
        statreg_fail(-EPROTONOSUPPORT, "OTLP needs " LIBRARY ", which did not load");
        return NULL;
    }
    struct srg_otlp_connection *connection = calloc(1, sizeof *connection);
    if (!connection || !(connection->handle = curl.easy_init()) ||
        !add_headers(connection, settings) || !configure(connection, settings)) {
        srg_otlp_disconnect(connection);
        srg_otlp_no_memory();
        return NULL;
    }
    connection->give_up = give_up;
    connection->context = context;
    return connection;
}

void srg_otlp_disconnect(struct srg_otlp_connection *connection)
{
    if (!connection)
        return;
    curl.easy_cleanup(connection->handle);
    curl.slist_free_all(connection->headers);
    free(connection);
}

struct srg_otlp_reply srg_otlp_post(struct srg_otlp_connection *connection,
                                    const struct srg_otlp_request *request, int64_t timeout_ms)
{
    CURL *handle = connection->handle;
    struct srg_otlp_reply reply = {.body = connection->reply};
    curl_off_t seconds = 0;

    connection->size = 0;
    connection->cause[0] = '\0';
    curl.easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)MAX(timeout_ms, 1));
    curl.easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->size);
    curl.easy_setopt(handle, CURLOPT_POSTFIELDS, request->body);
    CURLcode result = curl.easy_perform(handle);

    /* A status stands even if the body does not follow: sending again would count twice. */
    curl.easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &reply.status);
    curl.easy_getinfo(handle, CURLINFO_RETRY_AFTER, &seconds);
    if (reply.status < 200) {
        reply.status = 0;
        /* Their details hold times, which would make each warning a new one. */
        bool is_plain = result == CURLE_COULDNT_CONNECT || result == CURLE_OPERATION_TIMEDOUT;
        srg_otlp_fail(-EAGAIN, "the OTLP receiver did not answer: %s",
                      is_plain || !*connection->cause ? curl.easy_strerror(result)
                                                      : connection->cause);
    }
    reply.retry_after_s = MAX(seconds, 0);
    reply.size = connection->size;
    return reply;
}

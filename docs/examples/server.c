/*
 * server DIR [PORT [METRICS_PORT]]
 *
 * Four threads serve the regular files under DIR on loopback, until SIGINT or SIGTERM. One group
 * and one family count what they do, and one call shows it to Prometheus. The ports default to 8080
 * and 9464; 0 takes a free one.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <microhttpd.h>
#include <statreg/http.h>
#include <statreg/statreg.h>

STAT_GROUP(server, STAT_EXPORTED(requests, .help = "Requests finished"),
           STAT_HISTOGRAM_EXPORTED(latency, .unit = "ns", .help = "From request to last byte sent"),
           STAT_HISTOGRAM_EXPORTED(file_size, .unit = "bytes",
                                   .help = "Sizes of the files served"));

static STAT_GLOBAL(server, stats, "files");
static statreg_family *replies;
static int root;

/* Goes down one name at a time, and follows neither ".." nor a link, so it cannot leave `root`. */
static int open_beneath_root(const char *path)
{
    char *names = strdup(path), *rest = names;
    int file = names ? dup(root) : -1;

    for (const char *name; file >= 0 && (name = strsep(&rest, "/"));) {
        if (!*name)
            continue;
        int folder = file;
        /* Without O_NONBLOCK, a FIFO would hold this thread until it had a writer. */
        file = strcmp(name, "..") == 0
                   ? -1
                   : openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
        close(folder);
    }
    free(names);
    return file;
}

static enum MHD_Result reply(struct MHD_Connection *connection, unsigned status,
                             struct MHD_Response *response)
{
    char code[12];

    if (!response)
        return MHD_NO;
    snprintf(code, sizeof code, "%u", status);
    statreg_counter_add(statreg_counter_in(replies, (const char *[]){code}), 1);

    MHD_add_response_header(response, "Allow", "GET, HEAD");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status)
{
    return reply(connection, status,
                 MHD_create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT));
}

static enum MHD_Result send_file(struct MHD_Connection *connection, const char *path)
{
    struct stat about;
    int file = open_beneath_root(path);

    if (file < 0)
        return refuse(connection, MHD_HTTP_NOT_FOUND);
    if (fstat(file, &about) != 0 || !S_ISREG(about.st_mode) || fcntl(file, F_SETFL, 0) != 0) {
        close(file);
        return refuse(connection, MHD_HTTP_NOT_FOUND);
    }
    STAT_EVENT(stats, file_size, about.st_size);

    struct MHD_Response *response = MHD_create_response_from_fd64((uint64_t)about.st_size, file);
    if (!response)
        close(file);
    return reply(connection, MHD_HTTP_OK, response);
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_size, void **request)
{
    (void)context, (void)version, (void)upload, (void)upload_size;

    /* A request outlives this call, so it carries its start time instead of a STAT_DURATION. */
    *request = (void *)(uintptr_t)statreg_now();
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED);
    return send_file(connection, path);
}

/* The W3C header is "00-<trace id>-<span id>-<flags>". Without one, the id is left empty. */
static void read_trace_id(struct MHD_Connection *connection, char trace_id[33])
{
    const char *header = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "traceparent");

    if (!header || sscanf(header, "00-%32[0-9a-f]", trace_id) != 1)
        *trace_id = '\0';
}

static void on_finish(void *context, struct MHD_Connection *connection, void **request,
                      enum MHD_RequestTerminationCode how)
{
    char trace_id[33];
    (void)context, (void)how;

    if (!*request)
        return;
    read_trace_id(connection, trace_id);
    statreg_histogram_record_exemplar(
        &stats.latency, (int64_t)(statreg_now() - (uintptr_t)*request), trace_id, NULL);
    STAT_EVENT(stats, requests);
}

static uint16_t parse_port(const char *text)
{
    char *end;
    long port = strtol(text, &end, 10);
    if (end == text || *end || port < 0 || port > UINT16_MAX)
        errx(2, "a port is a number from 0 to 65535");
    return (uint16_t)port;
}

static struct MHD_Daemon *serve_files(uint16_t port)
{
    struct sockaddr_in loopback = {
        .sin_family = AF_INET,
        .sin_port = htons(port),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
    struct MHD_Daemon *files = MHD_start_daemon(
        MHD_USE_AUTO_INTERNAL_THREAD, port, NULL, NULL, on_request, NULL, MHD_OPTION_SOCK_ADDR,
        &loopback, MHD_OPTION_THREAD_POOL_SIZE, 4U, MHD_OPTION_CONNECTION_TIMEOUT, 30U,
        MHD_OPTION_NOTIFY_COMPLETED, on_finish, NULL, MHD_OPTION_END);
    if (!files)
        err(1, "cannot serve files on port %d", port);
    return files;
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 4)
        errx(2, "usage: server DIR [PORT [METRICS_PORT]]");
    uint16_t port = argc > 2 ? parse_port(argv[2]) : 8080;
    uint16_t metrics_port = argc > 3 ? parse_port(argv[3]) : 9464;
    root = open(argv[1], O_RDONLY | O_DIRECTORY);
    if (root < 0)
        err(1, "cannot open the folder");

    sigset_t quit;
    sigemptyset(&quit);
    sigaddset(&quit, SIGINT);
    sigaddset(&quit, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &quit, NULL);

    replies = statreg_family_new(statreg_global(), STATREG_COUNTER, "server_replies",
                                 (const char *[]){"code"}, 1,
                                 &(struct statreg_options){.help = "Replies by status code"});
    if (!replies)
        errx(1, "cannot count replies: %s", statreg_last_error());
    statreg_http *metrics = statreg_http_start(statreg_global(), metrics_port, NULL);
    if (!metrics)
        errx(1, "cannot serve metrics on port %d: %s", metrics_port, statreg_last_error());
    struct MHD_Daemon *files = serve_files(port);

    printf("files    http://127.0.0.1:%d/\n",
           MHD_get_daemon_info(files, MHD_DAEMON_INFO_BIND_PORT)->port);
    printf("metrics  http://127.0.0.1:%d/metrics\n", statreg_http_port(metrics));
    fflush(stdout);
    sigwait(&quit, &(int){0});

    MHD_stop_daemon(files);
    statreg_http_stop(metrics);
    statreg_family_free(replies);
    return 0;
}

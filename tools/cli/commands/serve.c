/* statreg serve */
#include <errno.h>
#include <netdb.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <statreg/http.h>

#include "commands/command.h"
#include "commands/push.h"
#include "common/arguments.h"
#include "common/clock.h"
#include "common/cpu_time.h"
#include "common/gauges.h"
#include "common/message.h"
#include "common/total.h"

/* clang-format off */
static const char serve_help[] =
    "Usage: statreg serve [OPTION]... DIRECTORY\n"
    "Serve the total of the live files and reports in DIRECTORY, at /metrics and\n"
    "/metrics.json, and fold the files of workers that have ended into one.\n"
    "Recent figures are at / and /metrics.json?window=60s. A socket from systemd\n"
    "takes the place of the address and the port.\n"
    "\n"
    "  -a, --address=ADDRESS  a numeric address to listen on; the default is\n"
    "                         127.0.0.1. There is no TLS and no password\n"
    "  -p, --port=PORT        the default is 9464, and 0 takes any that is free\n"
    GAUGES_HELP("sum")
    "  -i, --interval=SECONDS fold this often, besides at each request; the\n"
    "                         default is 10\n"
    PUSH_HELP
    "  -h, --help             print this\n";
/* clang-format on */

enum {
    FIRST_GIVEN_SOCKET = 3, /* as sd_listen_fds(3) lays down */
    DEFAULT_INTERVAL = 10,
    KEPT_WINDOW_MS = 5 * 60 * 1000,
};

struct service {
    const char *directory, *address;
    int port;
    double interval;
    bool pushes, skips_listening;
    struct gauge_rules gauges;

    pthread_mutex_t lock; /* over each reading of the directory, and what follows */
    char *complaints;     /* those of the last reading */
    struct cpu_time cpu;
};

static void read_serve_options(struct service *service, int argc, char **argv)
{
    static const struct option options[] = {
        {"address", required_argument, NULL, 'a'}, {"port", required_argument, NULL, 'p'},
        {"gauges", required_argument, NULL, 'g'},  {"interval", required_argument, NULL, 'i'},
        {"otlp", no_argument, NULL, 'O'},          {"no-listen", no_argument, NULL, 'N'},
        {"help", no_argument, NULL, 'h'},          {0},
    };
    for (int option; (option = next_option(argc, argv, ":a:p:g:i:h", options, serve_help)) != -1;) {
        switch (option) {
        case 'a':
            service->address = optarg;
            break;
        case 'p':
            service->port = (int)whole_argument("--port", optarg, 0, UINT16_MAX);
            break;
        case 'O':
            service->pushes = true;
            break;
        case 'N':
            service->skips_listening = true;
            break;
        case 'g':
            gauges_argument(&service->gauges, optarg);
            break;
        case 'i':
            service->interval = real_argument("--interval", optarg, 0.01, 86400);
            break;
        }
    }
    if (service->skips_listening && !service->pushes)
        usage_error("--no-listen needs --otlp");
    expect_operands(argc, argv, 1, 1, "directory");
    service->directory = argv[optind];
}

static void add_own_gauge(statreg_builder *own, const char *key, size_t value, const char *meaning)
{
    expect_success(statreg_builder_add(
        own, &(struct statreg_stat){.name = key,
                                    .kind = STATREG_GAUGE,
                                    .options = &(struct statreg_options){.help = meaning},
                                    .value = (int64_t)value}));
}

static void add_own_stats(struct service *service, statreg_snapshot *total,
                          const struct statreg_worker_counts *counts)
{
    statreg_builder *builder = allocated(statreg_builder_new());
    statreg_snapshot *own = allocated(statreg_snapshot_new());
    add_own_gauge(builder, "statreg/serve/workers", counts->living, "Workers that are alive");
    add_own_gauge(builder, "statreg/serve/damaged_files", counts->damaged,
                  "Files of ended workers that are left out");
    add_own_gauge(builder, "statreg/serve/mismatched_stats", counts->mismatched,
                  "Stats that are left out, as a newer worker defines their key otherwise");
    cpu_time_make_up(&service->cpu, total, builder);
    expect_success(statreg_builder_finish(builder, own));

    struct statreg_snapshot_info info = *statreg_snapshot_get_info(total);
    if (statreg_snapshot_merge(total, own) != 0)
        complain("serve's own figures are left out: %s", statreg_last_error());
    statreg_snapshot_set_info(total, &info);
    statreg_snapshot_free(own);
    statreg_builder_free(builder);
}

/* The options have one context, which is the rules for gauges. */
static void visit_worker(void *gauges, const char *name, bool alive, const statreg_snapshot *stats)
{
    struct service *service = (void *)((char *)gauges - offsetof(struct service, gauges));
    (void)alive;
    cpu_time_visit(&service->cpu, name, stats);
}

/* `out` may be NULL, to fold alone. A reader that is suspended must not hold up a scrape. */
static bool add_up_service(struct service *service, statreg_snapshot *out)
{
    struct statreg_sum_options options = gauges_options(&service->gauges);
    options.visit_worker = visit_worker;
    struct statreg_worker_counts counts;
    bool added = read_workers(service->directory, &options, STATREG_FOLD_IF_IDLE, out, &counts);
    cpu_time_end_reading(&service->cpu, added);
    if (added && out)
        add_own_stats(service, out, &counts);
    return added;
}

/* Says what has gone wrong only when that changes, and not at every scrape. */
static int fill_reply(void *context, statreg_snapshot *out)
{
    static _Thread_local char reason[1024];
    struct service *service = context;

    pthread_mutex_lock(&service->lock);
    hold_messages();
    bool added = add_up_service(service, out);
    char *complaints = release_messages();
    if (!service->complaints || strcmp(complaints, service->complaints) != 0)
        fputs(complaints, stderr);
    if (!added) {
        size_t length = strlen(complaints) - 1;
        const char *before_last = memrchr(complaints, '\n', length);
        const char *last = before_last ? before_last + 1 : complaints;
        snprintf(reason, sizeof reason, "%.*s", (int)strcspn(last, "\n"), last);
    }
    free(service->complaints);
    service->complaints = complaints;
    pthread_mutex_unlock(&service->lock);
    return added ? 0 : statreg_fail(-EIO, reason);
}

static void fold_until_signalled(struct service *service, const sigset_t *signals)
{
    do
        fill_reply(service, NULL);
    while (rest_unless_signalled(service->interval, signals));
}

static void print_url(const char *address, int port)
{
    bool v6 = strchr(address, ':');
    printf("http://%s%s%s:%d/metrics\n", v6 ? "[" : "", address, v6 ? "]" : "", port);
}

static statreg_http *start_on_given_socket(const char *count, struct statreg_http_options *options)
{
    if (strcmp(count, "1") != 0) {
        complain("serve takes one socket, but LISTEN_FDS is %s", count);
        return NULL;
    }
    statreg_http *server = statreg_http_start_on_socket(NULL, FIRST_GIVEN_SOCKET, options);
    struct sockaddr_storage at;
    socklen_t size = sizeof at;
    char address[NI_MAXHOST];
    if (!server)
        complain("cannot use the socket of LISTEN_FDS: %s", statreg_last_error());
    else if (statreg_http_port(server) &&
             getsockname(FIRST_GIVEN_SOCKET, (struct sockaddr *)&at, &size) == 0 &&
             getnameinfo((struct sockaddr *)&at, size, address, sizeof address, NULL, 0,
                         NI_NUMERICHOST) == 0)
        print_url(address, statreg_http_port(server));
    return server;
}

static statreg_http *start_server(struct service *service)
{
    struct statreg_http_options options = {.fill = fill_reply, .context = service};
    const char *pid = getenv("LISTEN_PID"), *count = getenv("LISTEN_FDS");
    if (pid && count && strtol(pid, NULL, 10) == getpid() && strcmp(count, "0") != 0)
        return start_on_given_socket(count, &options);

    options.address = service->address;
    statreg_http *server = statreg_http_start(NULL, service->port, &options);
    if (server)
        print_url(service->address, statreg_http_port(server));
    else
        complain("cannot listen on %s, port %d: %s", service->address, service->port,
                 statreg_last_error());
    return server;
}

static bool serve(struct service *service)
{
    struct stat status;
    if (stat(service->directory, &status) != 0)
        return complain("cannot open %s: %s", service->directory, strerror(errno));
    if (!S_ISDIR(status.st_mode))
        return complain("%s is not a directory", service->directory);
    if (eaccess(service->directory, R_OK | X_OK) != 0)
        return complain("cannot read %s: %s", service->directory, strerror(errno));

    sigset_t signals = hold_stop_signals();
    if (service->pushes && !start_pushing(fill_reply, service))
        return false;
    if (service->skips_listening) {
        fold_until_signalled(service, &signals);
        return true;
    }
    statreg_http *server = start_server(service);
    if (!server)
        return false;
    /* A tick folds too, so whoever wants that done rarely gets no window before asking. */
    if (service->interval <= DEFAULT_INTERVAL)
        statreg_http_keep_window(server, KEPT_WINDOW_MS);
    bool announced = finish_output(EXIT_SUCCESS) == EXIT_SUCCESS;
    if (announced)
        fold_until_signalled(service, &signals);
    statreg_http_stop(server);
    return announced;
}

int serve_main(int argc, char **argv)
{
    static struct service service = {.address = "127.0.0.1",
                                     .port = 9464,
                                     .interval = DEFAULT_INTERVAL,
                                     .lock = PTHREAD_MUTEX_INITIALIZER};
    read_serve_options(&service, argc, argv);
    bool served = serve(&service);
    return stop_pushing() && served ? EXIT_SUCCESS : EXIT_TROUBLE;
}

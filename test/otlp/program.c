/*
 * An exporter of the global registry, which follows the commands on standard input. It answers
 * each, and its own start, with a line that has the result and any reason.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <statreg/statreg.h>

#include "otlp/settings.h"
#include "require.h"

STAT_GROUP(shop, STAT_EXPORTED(orders, .help = "Orders taken"));
static STAT_GLOBAL(shop, north, "north");
static STAT_GLOBAL(shop, south, "south");

static statreg_otlp *otlp;
static struct statreg_otlp_options options;

#define OPEN(kind, name, ...)                                     \
    static statreg_##kind name;                                   \
    require(statreg_##kind##_open(&name, statreg_global(), #name, \
                                  &(struct statreg_options){__VA_ARGS__}) == 0)

static void record_every_kind(void)
{
    OPEN(counter, debt, .unit = "gold coins", .labels = &(struct statreg_label){"to", "\"é\n"},
         .label_count = 1);
    OPEN(gauge, depth, .range = true, .unit = "bytes");
    OPEN(real_gauge, heat, .unit = "celsius");
    OPEN(avg, wait, .unit = "seconds");
    OPEN(stddev, spread, .unit = "ms");
    OPEN(detailed, errors, .details = (const char *[]){"disk", "net"}, .detail_count = 2,
         .labels = &(struct statreg_label){"detail", "mine"}, .label_count = 1);
    OPEN(histogram, latency, .unit = "ns");
    OPEN(histogram, idle, .help = "Has no samples");
    OPEN(histogram, sizes, .bounds = (const int64_t[]){10, 100}, .bound_count = 2);
    OPEN(region, solve, .warmup = 1);

    STAT_EVENT(north, orders, INT64_MAX);
    STAT_EVENT(south, orders, 2);
    statreg_counter_add(&debt, -5);
    statreg_real_gauge_set(&heat, 36.6);
    for (int64_t i = 1; i <= 3; i++) {
        statreg_gauge_set(&depth, 4 - i);
        statreg_avg_record(&wait, i);
        statreg_stddev_record(&spread, 2 * i);
        statreg_detailed_add(&errors, i, (size_t)i - 1);
        statreg_histogram_record(&sizes, 10 * i * i * i);
        statreg_region_record(&solve, 100 * i);
        statreg_region_add_work(&solve, 5);
        STAT_SCOPE("step");
    }
    statreg_histogram_record_exemplar(&latency, 0, "order-7", NULL);
    statreg_histogram_record_exemplar(&latency, 1, "000102030405060708090a0b0c0d0eFF",
                                      "0001020304050607");
    for (int64_t i = 2; i <= 1000; i++)
        statreg_histogram_record(&latency, i * i);

    OPEN(real_histogram, loss, .decimals = 4);
    OPEN(real_histogram, price, .real_bounds = (const double[]){0.1, 2.5}, .bound_count = 2);
    statreg_real_histogram_record(&loss, 0.3);
    statreg_real_histogram_record(&price, 2.5);
    OPEN(real_counter, energy, .decimals = 2, .unit = "joules");
    statreg_real_counter_add(&energy, 1.25);
}

static int add_many(int count)
{
    char key[64];
    for (int i = 0; i < count; i++) {
        snprintf(key, sizeof key, "many/with/a/name/that/is/quite/long/%d", i);
        require(statreg_add(statreg_global(), key, i) == 0);
    }
    return 0;
}

static int count_and_release(const char *key, int64_t n)
{
    statreg_counter counter;
    require(statreg_counter_open(&counter, statreg_global(), key, NULL) == 0);
    statreg_counter_add(&counter, n);
    statreg_release(&counter.handle);
    return 0;
}

static int stop_in_a_child(void)
{
    int status;
    pid_t child = fork();
    if (child == 0)
        _exit(statreg_otlp_flush(otlp) != -ESRCH || statreg_otlp_stop(otlp) != 0);
    require(waitpid(child, &status, 0) == child);
    return status;
}

static int report_to(const char *path)
{
    struct statreg_sink sink = {STATREG_SINK_FILE, path, .format = STATREG_PROMETHEUS};
    statreg_reporter *reporter;
    int error = statreg_reporter_start(&reporter, statreg_global(),
                                       &(struct statreg_reporter_options){&sink, .sink_count = 1});
    return error ? error : statreg_reporter_stop(reporter);
}

/* It starts nothing, so it suits an endpoint that is not the test's own. */
static int print_settings(void)
{
    static struct srg_otlp_settings settings;
    int error = srg_otlp_settings_read(&settings, &options);
    if (!error)
        printf("%s %lu %ld\n", settings.url, settings.interval_ms, settings.timeout_ms);
    srg_otlp_settings_clear(&settings);
    return error != 0;
}

static void answer(int result)
{
    printf("%d %s\n", result, result ? statreg_last_error() : "");
    fflush(stdout);
}

static void *start(void *unused)
{
    answer(statreg_otlp_start(&otlp, statreg_global(), &options));
    return unused;
}

static void start_on_a_small_stack(void)
{
    pthread_attr_t small;
    pthread_t thread;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, (size_t)sysconf(_SC_THREAD_STACK_MIN));
    require(pthread_create(&thread, &small, start, NULL) == 0 && pthread_join(thread, NULL) == 0);
    pthread_attr_destroy(&small);
}

static int obey(char *line)
{
    const char *command = strtok(line, " \n"), *key = strtok(NULL, " \n");
    const char *number = strtok(NULL, " \n");
    int n = number ? (int)strtol(number, NULL, 10) : 0;

    if (strcmp(command, "kinds") == 0)
        record_every_kind();
    return strcmp(command, "add") == 0       ? statreg_add(statreg_global(), key, n)
           : strcmp(command, "many") == 0    ? add_many(n)
           : strcmp(command, "release") == 0 ? count_and_release(key, n)
           : strcmp(command, "restart") == 0 ? statreg_restart(statreg_global())
           : strcmp(command, "report") == 0  ? report_to(key)
           : strcmp(command, "fork") == 0    ? stop_in_a_child()
           : strcmp(command, "flush") == 0   ? statreg_otlp_flush(otlp)
                                             : 0;
}

/* The arguments are "settings", or else a URL and a header's name and value, as options. */
int main(int argc, char **argv)
{
    struct statreg_label header, service = {"service.name", "from options"};
    const char *pattern = "jobs";
    char line[256];

    if (argc == 2)
        return print_settings();
    if (argc == 4) {
        header = (struct statreg_label){argv[2], argv[3]};
        options = (struct statreg_otlp_options){
            .url = argv[1],
            .headers = &header,
            .header_count = 1,
            .resource = &service,
            .resource_count = 1,
            .temporality = STATREG_OTLP_DELTA,
            .compression = STATREG_OTLP_GZIP,
            .patterns = &pattern,
            .pattern_count = 1,
        };
    }
    start_on_a_small_stack();
    while (fgets(line, sizeof line, stdin))
        answer(obey(line));
    answer(statreg_otlp_stop(otlp));
}

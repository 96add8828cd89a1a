/*
 * An instrumented program that follows a script on standard input. Fields are separated by tabs.
 *
 *   KIND NAME FIELD...   records each field that is a sample. Those before them may be options:
 *                        unit=U, range, bounds=A,B, real_bounds=A,B, decimals=N, details=A,B or
 *                        label=V. A detail's sample is INDEX:N, a region's is also its work, and a
 *                        timer's NAME is a path.
 *   write, interval      publish to standard output, the second with a reset
 *   flush                reports, to the sinks that the environment names, and prints a line
 *   exec                 the same, and then starts again with the same pid
 */
#include <stdlib.h>
#include <string.h>

#include <statreg/statreg.h>

#include "require.h"

enum {
    MOST = 16
};

static uint64_t now_ns;

static uint64_t read_clock(void *context)
{
    (void)context;
    return __atomic_load_n(&now_ns, __ATOMIC_RELAXED);
}

struct declaration {
    struct statreg_options options;
    int64_t bounds[MOST];
    double real_bounds[MOST];
    const char *details[MOST];
    struct statreg_label label;
};

static bool take_option(struct declaration *stat, char *field)
{
    struct statreg_options *options = &stat->options;
    const char *name = strsep(&field, "=");
    if (strcmp(name, "range") == 0)
        return options->range = true;
    if (!field)
        return false;
    if (strcmp(name, "unit") == 0) {
        options->unit = field;
    } else if (strcmp(name, "label") == 0) {
        stat->label = (struct statreg_label){"label", field};
        options->labels = &stat->label;
        options->label_count = 1;
    } else if (strcmp(name, "decimals") == 0) {
        options->decimals = strtoull(field, NULL, 10);
    } else if (strcmp(name, "real_bounds") == 0) {
        for (options->real_bounds = stat->real_bounds; field;)
            stat->real_bounds[options->bound_count++] = strtod(strsep(&field, ","), NULL);
    } else if (strcmp(name, "bounds") == 0) {
        for (options->bounds = stat->bounds; field;)
            stat->bounds[options->bound_count++] = strtoll(strsep(&field, ","), NULL, 10);
    } else {
        for (options->details = stat->details; field;)
            stat->details[options->detail_count++] = strsep(&field, ",");
    }
    return true;
}

static void time_scopes(const char *path, uint64_t ns)
{
    char name[64];
    size_t length = strcspn(path, "/");
    snprintf(name, sizeof name, "%.*s", (int)length, path);
    statreg_scope_begin(name);
    if (path[length])
        time_scopes(path + length + 1, ns);
    else
        __atomic_fetch_add(&now_ns, ns, __ATOMIC_RELAXED);
    statreg_scope_end(name);
}

#define RECORD(type, update)                                                         \
    if (strcmp(kind, #type) == 0) {                                                  \
        statreg_##type stat;                                                         \
        require(statreg_##type##_open(&stat, statreg_global(), name, options) == 0); \
        if (sample)                                                                  \
            update;                                                                  \
        return;                                                                      \
    }

/* Without a sample it only makes the key. */
static void record(const char *kind, const char *name, const struct statreg_options *options,
                   const char *sample)
{
    char *rest = NULL;
    int64_t n = sample ? strtoll(sample, &rest, 10) : 0;
    RECORD(counter, statreg_counter_add(&stat, n))
    RECORD(gauge, statreg_gauge_set(&stat, n))
    RECORD(real_gauge, statreg_real_gauge_set(&stat, strtod(sample, NULL)))
    RECORD(avg, statreg_avg_record(&stat, n))
    RECORD(stddev, statreg_stddev_record(&stat, n))
    RECORD(histogram, statreg_histogram_record(&stat, n))
    RECORD(real_counter, statreg_real_counter_add(&stat, strtod(sample, NULL)))
    RECORD(real_avg, statreg_real_avg_record(&stat, strtod(sample, NULL)))
    RECORD(real_stddev, statreg_real_stddev_record(&stat, strtod(sample, NULL)))
    RECORD(real_histogram, statreg_real_histogram_record(&stat, strtod(sample, NULL)))
    RECORD(detailed, statreg_detailed_add(&stat, strtoll(rest + 1, NULL, 10), (size_t)n))
    RECORD(region, (statreg_region_record(&stat, n), statreg_region_add_work(&stat, (uint64_t)n)))
    require(strcmp(kind, "timer") == 0 && sample);
    time_scopes(name, (uint64_t)n);
}

static void record_fields(const char *kind, char *fields)
{
    struct declaration stat = {0};
    const char *name = strsep(&fields, "\t");
    char *field;
    while ((field = strsep(&fields, "\t")) && take_option(&stat, field))
        continue;
    do
        record(kind, name, &stat.options, field);
    while ((field = strsep(&fields, "\t")));
}

static void publish(unsigned flags)
{
    statreg_snapshot *snapshot = statreg_snapshot_new();
    require(statreg_publish(statreg_global(), snapshot, flags) == 0);
    require(statreg_snapshot_write(snapshot, STATREG_JSON, stdout) == 0);
    statreg_snapshot_free(snapshot);
}

int main(int argc, char **argv)
{
    statreg_reporter *reporter;
    require(argc == 1 && statreg_set_clock(read_clock, NULL) == 0);
    require(statreg_reporter_start_from_env(&reporter, statreg_global()) == 0);

    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
        char *fields = line;
        line[strcspn(line, "\n")] = '\0';
        const char *command = strsep(&fields, "\t");
        if (fields)
            record_fields(command, fields);
        else if (strcmp(command, "write") == 0 || strcmp(command, "interval") == 0)
            publish(*command == 'i' ? STATREG_RESET : 0);
        else
            require((!reporter || statreg_reporter_flush(reporter) == 0) &&
                    dprintf(STDOUT_FILENO, "done\n") > 0);
        if (strcmp(command, "exec") == 0)
            require(execv(argv[0], argv) == 0);
    }
    free(line);
    return statreg_reporter_stop(reporter) != 0;
}

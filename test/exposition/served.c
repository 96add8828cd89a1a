/*
 * Serves the global registry, and prints the port. Then it reads updates of six NUL-ended words,
 * KIND NAME UNIT LABEL BOUNDS VALUES, and prints a line after each. LABEL is the value of a label
 * and the help, BOUNDS is "round" or "own", and VALUES are numbers. Any of the last four may be
 * empty. The VALUES of the kind "traced" are a sample and a trace id.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include <statreg/http.h>
#include <statreg/statreg.h>

static void check(int result)
{
    if (result != 0)
        errx(1, "%s", statreg_last_error());
}

#define UPDATE(type, update, ...)                                               \
    if (strcmp(kind, #type) == 0) {                                             \
        statreg_##type handle;                                                  \
        check(statreg_##type##_open(&handle, statreg_global(), name, options)); \
        for (char *end; *values; values = end)                                  \
            statreg_##type##_##update(&handle, __VA_ARGS__);                    \
    }
#define WHOLE strtoll(values, &end, 10)
#define REAL strtod(values, &end)

static void record(const char *kind, const char *name, const struct statreg_options *options,
                   const char *values)
{
    UPDATE(counter, add, WHOLE)
    UPDATE(gauge, set, WHOLE)
    UPDATE(real_gauge, set, REAL)
    UPDATE(avg, record, WHOLE)
    UPDATE(stddev, record, WHOLE)
    UPDATE(detailed, add, WHOLE, 1)
    UPDATE(histogram, record, WHOLE)
    UPDATE(real_counter, add, REAL)
    UPDATE(real_avg, record, REAL)
    UPDATE(real_stddev, record, REAL)
    UPDATE(real_histogram, record, REAL)
    if (strcmp(kind, "traced") == 0) {
        statreg_histogram histogram;
        char *end;
        check(statreg_histogram_open(&histogram, statreg_global(), name, options));
        int64_t sample = WHOLE;
        check(statreg_histogram_record_exemplar(&histogram, sample, end + 1,
                                                sample % 2 ? "odd" : NULL));
    }
}

static void update(char *const words[6])
{
    static const int64_t own[] = {10, 100};
    static const char *const details[] = {"first", "sec\"ond"};
    const struct statreg_label labels[] = {{"le", words[3]}, {"z", words[3]}};
    struct statreg_options options = {0};

    if (strcmp(words[4], "round") == 0)
        options = (struct statreg_options){STATREG_ROUND_BOUNDS};
    if (strcmp(words[4], "own") == 0)
        options = (struct statreg_options){.bounds = own, .bound_count = 2};
    if (strcmp(words[0], "detailed") == 0)
        options = (struct statreg_options){.details = details, .detail_count = 2};
    options.range = strcmp(words[0], "gauge") == 0;
    options.unit = words[2];
    options.help = words[3];
    options.labels = labels;
    options.label_count = 2;
    record(words[0], words[1], &options, words[5]);
}

int main(void)
{
    statreg_http *server = statreg_http_start(statreg_global(), 0, NULL);
    char *words[6] = {0};
    size_t sizes[6] = {0};

    check(!server);
    setlinebuf(stdout);
    printf("%d\n", statreg_http_port(server));
    for (size_t i = 0; getdelim(&words[i], &sizes[i], '\0', stdin) > 0; i = (i + 1) % 6) {
        if (i == 5) {
            update(words);
            puts("done");
        }
    }
    for (size_t i = 0; i < 6; i++)
        free(words[i]);
    statreg_http_stop(server);
    return 0;
}

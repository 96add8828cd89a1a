#include "common/arguments.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/message.h"
#include "common/operand.h"
#include "common/output.h"

static const char *command_name;

void start_arguments(const char *command)
{
    command_name = command;
    optind = 0;
}

void usage_error(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    complain_of_list(format, values);
    va_end(values);
    fprintf(stderr, "Try 'statreg %s%s--help'.\n", command_name ? command_name : "",
            command_name ? " " : "");
    exit(EXIT_TROUBLE);
}

/* getopt's own messages would put an argument's control characters on the terminal. */
static _Noreturn void refuse_option(int result, const char *word, const struct option *options)
{
    if (!optopt)
        usage_error("the option '%s' is unknown or ambiguous", word);
    for (; options->name; options++)
        if (options->val == optopt)
            usage_error("--%s %s value", options->name, result == ':' ? "needs a" : "takes no");
    usage_error("the option '-%c' is unknown", optopt);
}

int next_option(int argc, char **argv, const char *letters, const struct option *options,
                const char *help)
{
    int result = getopt_long(argc, argv, letters, options, NULL);
    if (result == '?' || result == ':')
        refuse_option(result, argv[optind - 1], options);
    if (result == 'h' && help) {
        fputs(help, stdout);
        exit(finish_output(EXIT_SUCCESS));
    }
    return result;
}

void read_no_options(int argc, char **argv, const char *help)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    next_option(argc, argv, ":h", options, help);
}

void expect_operands(int argc, char **argv, int least, int most, const char *name)
{
    if (argc - optind < least)
        usage_error("a %s is missing", name);
    if (argc - optind > most)
        usage_error("'%s' is one %s too many", argv[optind + most], name);
}

void expect_one_standard_input(char *const *operands, int count)
{
    for (int i = 0, uses = 0; i < count; i++)
        if (is_standard_input(operands[i]) && ++uses > 1)
            usage_error("standard input can be read only once");
}

static bool is_same_file(const char *input, const char *output)
{
    struct stat in, out;
    return (is_standard_input(input) ? fstat(STDIN_FILENO, &in) : stat(input, &in)) == 0 &&
           stat(output, &out) == 0 && S_ISREG(in.st_mode) && in.st_dev == out.st_dev &&
           in.st_ino == out.st_ino;
}

void expect_output(const char *output, const char *input)
{
    if (output && is_same_file(input, output))
        usage_error("the output would replace its own input, %s", output);
    if (output && write_status(output, check_output(output)))
        exit(EXIT_TROUBLE);
}

long whole_argument(const char *option, const char *text, long least, long most)
{
    char *end;
    errno = 0;
    long value = strtol(text, &end, 10);
    if (end == text || *end || errno || value < least || value > most)
        usage_error("%s takes a whole number from %ld to %ld, not '%s'", option, least, most, text);
    return value;
}

double real_argument(const char *option, const char *text, double least, double most)
{
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= least && value <= most))
        usage_error("%s takes a number from %g to %g, not '%s'", option, least, most, text);
    return value;
}

size_t choice_argument(const char *option, const char *text, const char *const *choices,
                       size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(text, choices[i]) == 0)
            return i;

    char list[256] = "";
    for (size_t i = 0, used = 0; i < count; i++, used = strlen(list))
        snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", choices[i]);
    usage_error("%s takes one of %s; not '%s'", option, list, text);
}

static const char *const format_names[] = {
    [STATREG_TABLE] = "table",
    [STATREG_JSON] = "json",
    [STATREG_PROMETHEUS] = "prometheus",
    [STATREG_OPENMETRICS] = "openmetrics",
    [STATREG_CSV] = "csv",
    [STATREG_STATSD] = "statsd",
    [STATREG_DOGSTATSD] = "dogstatsd",
    [STATREG_TIMERS_FLAT] = "timers-flat",
    [STATREG_TIMERS_JSON] = "timers-json",
    [STATREG_FOLDED] = "folded",
};

enum statreg_format format_argument(const char *text)
{
    return (enum statreg_format)choice_argument("--format", text, format_names,
                                                sizeof format_names / sizeof *format_names);
}

const char *format_name(enum statreg_format format)
{
    return format_names[format];
}

void filter_add(struct filter *filter, const char *pattern)
{
    filter->patterns =
        allocated(reallocarray(filter->patterns, filter->count + 1, sizeof *filter->patterns));
    filter->patterns[filter->count++] = pattern;
}

void filter_snapshot(const struct filter *filter, statreg_snapshot *snapshot)
{
    expect_success(statreg_snapshot_filter(snapshot, filter->patterns, filter->count));
}

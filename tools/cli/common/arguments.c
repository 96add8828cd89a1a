#include "common/arguments.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/message.h"
#include "common/operand.h"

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

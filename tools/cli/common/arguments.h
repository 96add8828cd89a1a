/* Options and operands, which last as long as the program. A mistake in them ends it. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include <getopt.h>

#include <statreg/combine.h>
#include <statreg/format.h>

/* Starts getopt afresh. Errors then point to the help of this command. */
void start_arguments(const char *command);

/*
 * getopt_long, with `letters` that start with a colon. Unless `help` is NULL, the option 'h'
 * prints it and ends the program.
 */
int next_option(int argc, char **argv, const char *letters, const struct option *options,
                const char *help);

/* For a command whose only option is --help. */
void read_no_options(int argc, char **argv, const char *help);

_Noreturn void usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* After the last option: the operands, which messages call `name`, must be this many. */
void expect_operands(int argc, char **argv, int least, int most, const char *name);
void expect_one_standard_input(char *const *operands, int count);
/* The file of --output, unless NULL, must be one that can be written, and not the input. */
void expect_output(const char *output, const char *input);

/* Each reads the value `text` of an option, such as "--limit". */
long whole_argument(const char *option, const char *text, long least, long most);
double real_argument(const char *option, const char *text, double least, double most);
/* The index of `text` among the choices. */
size_t choice_argument(const char *option, const char *text, const char *const *choices,
                       size_t count);
enum statreg_format format_argument(const char *text);
const char *format_name(enum statreg_format format);

/* The patterns of --key. Zeroed, it passes every key. */
struct filter {
    const char **patterns;
    size_t count;
};

#define FILTER_HELP                                                                  \
    "  -k, --key=PATTERN      only keys that match, such as 'http/*'; a leading !\n" \
    "                         excludes. If repeated, the last match decides\n"

/* The pattern is not copied. */
void filter_add(struct filter *filter, const char *pattern);
void filter_snapshot(const struct filter *filter, statreg_snapshot *snapshot);

#endif

/* Options and operands. A mistake in them ends the program, with EXIT_TROUBLE. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include <getopt.h>
#include <stddef.h>

/* Starts getopt afresh. Errors then point to the help of this command. */
void start_arguments(const char *command);

/*
 * getopt_long, with `letters` that start with a colon. Unless `help` is NULL, the option 'h'
 * prints it and ends the program.
 */
int next_option(int argc, char **argv, const char *letters, const struct option *options,
                const char *help);

_Noreturn void usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* After the last option: the operands, which messages call `name`, must be this many. */
void expect_operands(int argc, char **argv, int least, int most, const char *name);
void expect_one_standard_input(char *const *operands, int count);

/* Each reads the value `text` of an option, such as "--limit". */
long whole_argument(const char *option, const char *text, long least, long most);
double real_argument(const char *option, const char *text, double least, double most);
/* The index of `text` among the choices. */
size_t choice_argument(const char *option, const char *text, const char *const *choices,
                       size_t count);

#endif

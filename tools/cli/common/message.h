/* Messages, exit statuses, and the end of standard output. */
#ifndef CLI_MESSAGE_H
#define CLI_MESSAGE_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

/* As diff(1) has them. */
enum {
    EXIT_DIFFERENT = 1,
    EXIT_TROUBLE = 2,
};

/*
 * Writes "statreg: " and one line to standard error, with control characters escaped. Returns
 * false, which is what a function of this program gives once it has complained.
 */
bool complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
void complain_of_list(const char *format, va_list values) __attribute__((format(printf, 1, 0)));

/* Between these two, this thread's complaints are kept instead. The caller frees the lines. */
void hold_messages(void);
char *release_messages(void);

/* Returns `pointer`. If that is NULL, the program is out of memory and ends. */
void *allocated(void *pointer) __attribute__((returns_nonnull));

/* Takes the result of a library call that can fail only for want of memory. */
void expect_success(int error);

/* As asprintf, but it cannot fail. */
char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* The text with control characters escaped, for the caller to free. */
char *shown_text(const char *text);

/* Whether standard output is a terminal that wants colour. */
bool output_has_colour(void);

/* A write that fails then gives an error, and the exit status stays one of three. */
void ignore_write_signals(void);
void restore_write_signals(void);

/* The exit status for the result, 0 or -errno, of a write to a file or else standard output. */
int write_status(const char *path, int error);

/* Flushes standard output. Returns `status`, or EXIT_TROUBLE if any of the output was lost. */
int finish_output(int status);

#endif

#include "common/message.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <statreg/format.h>

static _Thread_local struct {
    FILE *stream;
    char *text;
    size_t size;
} held;

void *allocated(void *pointer)
{
    if (pointer)
        return pointer;
    fputs("statreg: out of memory\n", stderr);
    exit(EXIT_TROUBLE);
}

void expect_success(int error)
{
    if (error)
        allocated(NULL);
}

__attribute__((format(printf, 1, 0))) static char *text_of_list(const char *format, va_list values)
{
    char *text;
    return allocated(vasprintf(&text, format, values) < 0 ? NULL : text);
}

char *text_of(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = text_of_list(format, values);
    va_end(values);
    return text;
}

char *shown_text(const char *text)
{
    char *shown;
    size_t size;
    FILE *stream = allocated(open_memstream(&shown, &size));
    statreg_write_text(text, stream);
    fclose(stream);
    return allocated(shown);
}

void complain_of_list(const char *format, va_list values)
{
    char *text = text_of_list(format, values), *shown = shown_text(text);
    fprintf(held.stream ? held.stream : stderr, "statreg: %s\n", shown);
    free(shown);
    free(text);
}

bool complain(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    complain_of_list(format, values);
    va_end(values);
    return false;
}

void hold_messages(void)
{
    held.stream = allocated(open_memstream(&held.text, &held.size));
}

char *release_messages(void)
{
    fclose(held.stream);
    held.stream = NULL;
    return allocated(held.text);
}

bool output_has_colour(void)
{
    const char *terminal = getenv("TERM"), *refusal = getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && terminal && strcmp(terminal, "dumb") != 0 &&
           !(refusal && *refusal);
}

static sighandler_t on_closed_pipe, on_size_limit;

void ignore_write_signals(void)
{
    on_closed_pipe = signal(SIGPIPE, SIG_IGN);
    on_size_limit = signal(SIGXFSZ, SIG_IGN);
}

void restore_write_signals(void)
{
    signal(SIGPIPE, on_closed_pipe);
    signal(SIGXFSZ, on_size_limit);
}

int write_status(const char *path, int error)
{
    /* A reader that leaves early, as head(1) does, needs no telling. */
    if (error && error != -EPIPE)
        complain("cannot write %s: %s", path ? path : "the output", strerror(-error));
    return error ? EXIT_TROUBLE : EXIT_SUCCESS;
}

int finish_output(int status)
{
    if (status != EXIT_TROUBLE && (fflush(stdout) != 0 || ferror(stdout)))
        return write_status(NULL, errno ? -errno : -EIO);
    return status;
}

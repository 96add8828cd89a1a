#include "common/message.h"

#include <errno.h>
#include <stdarg.h>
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

bool complain(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = text_of_list(format, values);
    va_end(values);

    FILE *stream = held.stream ? held.stream : stderr;
    fputs("statreg: ", stream);
    statreg_write_text(text, stream);
    fputc('\n', stream);
    free(text);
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

int output_status(int error)
{
    /* A reader that leaves early, as head(1) does, needs no telling. */
    if (error && error != -EPIPE)
        complain("cannot write the output: %s", strerror(-error));
    return error ? EXIT_TROUBLE : EXIT_SUCCESS;
}

int finish_output(int status)
{
    if (status != EXIT_TROUBLE && (fflush(stdout) != 0 || ferror(stdout)))
        return output_status(errno ? -errno : -EIO);
    return status;
}

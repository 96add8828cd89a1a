#include "message.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

int srg_otlp_fail(int error, const char *format, ...)
{
    static _Thread_local char reason[SRG_OTLP_MESSAGE_SIZE];
    char text[sizeof reason]; /* an argument may be the last reason */
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *byte = text; *byte; byte++)
        if (*byte < ' ' || *byte > '~')
            *byte = '?';
    return statreg_fail(error, memcpy(reason, text, sizeof reason));
}

/* It takes no lock of stdio's, and a standard error that nobody reads raises no SIGPIPE. */
static void write_line(const char *message)
{
    char line[SRG_OTLP_MESSAGE_SIZE + sizeof "statreg: \n"];
    sigset_t pipe, before, pending;

    snprintf(line, sizeof line, "statreg: %.*s\n", SRG_OTLP_MESSAGE_SIZE, message);
    sigemptyset(&pipe);
    sigaddset(&pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe, &before);
    sigpending(&pending);
    if (write(STDERR_FILENO, line, strlen(line)) < 0 && !sigismember(&pending, SIGPIPE))
        sigtimedwait(&pipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void srg_otlp_warn(const struct srg_otlp_warner *warner)
{
    char message[SRG_OTLP_MESSAGE_SIZE]; /* the user's function may call the library */

    snprintf(message, sizeof message, "%s", statreg_last_error());
    if (warner->warn)
        warner->warn(warner->context, message);
    else
        write_line(message);
}

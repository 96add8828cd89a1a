#include "fault.h"

#include <statreg/format.h>
#include <stdarg.h>
#include <string.h>

enum {
    PATH_SHOWN = 400
};

void srg_fault_say(struct srg_fault *fault, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->cause, sizeof fault->cause, format, arguments);
    va_end(arguments);
}

int srg_fault_within(struct srg_fault *fault, const char *format, ...)
{
    char context[SRG_CAUSE_SIZE], cause[SRG_CAUSE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    memcpy(cause, fault->cause, sizeof cause);
    srg_fault_say(fault, "%s: %s", context, cause);
    return fault->error;
}

void srg_message_spell(char message[SRG_MESSAGE_SIZE], const char *path,
                       const struct srg_place *place, const char *cause)
{
    memset(message, 0, SRG_MESSAGE_SIZE);
    FILE *stream = fmemopen(message, SRG_MESSAGE_SIZE - 1, "w");
    if (!stream) {
        snprintf(message, SRG_MESSAGE_SIZE, "out of memory");
        return;
    }
    size_t length = strlen(path);
    if (length > PATH_SHOWN) {
        fputs("...", stream);
        path += length - PATH_SHOWN;
    }
    statreg_write_text(path, stream);
    if (place)
        fprintf(stream, ":%zu:%zu", place->line, place->column);
    fputs(": ", stream);
    statreg_write_text(cause, stream);
    fclose(stream);
}

int srg_load_fail(int error, const char *path, const struct srg_place *place, const char *cause)
{
    static _Thread_local char message[SRG_MESSAGE_SIZE];
    srg_message_spell(message, path, place, cause);
    return statreg_fail(error, message);
}

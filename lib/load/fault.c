#include "fault.h"

#include <pthread.h>
#include <statreg/format.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    PATH_SHOWN = 400
};

void srg_position_advance(struct srg_position *position, const char *text, size_t size)
{
    for (const char *newline; (newline = memchr(text, '\n', size)); text = newline + 1) {
        *position = (struct srg_position){position->line + 1, 1};
        size -= (size_t)(newline + 1 - text);
    }
    position->column += size;
    for (uint64_t word; size >= sizeof word; text += sizeof word, size -= sizeof word) {
        memcpy(&word, text, sizeof word);
        if (word & UINT64_C(0x8080808080808080))
            break;
    }
    /* Past plain ASCII, some bytes only continue a character. */
    for (size_t i = 0; i < size; i++)
        position->column -= (text[i] & 0xc0) == 0x80;
}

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

void srg_warn(struct srg_warning *warning, struct srg_position position, const char *format, ...)
{
    if (warning->count++ > 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning->first.cause, sizeof warning->first.cause, format, arguments);
    va_end(arguments);
    warning->first.position = position;
}

static FILE *open_message(char message[SRG_MESSAGE_SIZE])
{
    FILE *stream = fmemopen(message, SRG_MESSAGE_SIZE - 1, "w");
    if (!stream)
        snprintf(message, SRG_MESSAGE_SIZE, "out of memory");
    return stream;
}

static void write_fault(const char *path, const struct srg_fault *fault, FILE *stream)
{
    size_t length = strlen(path);
    if (length > PATH_SHOWN) {
        fputs("...", stream);
        path += length - PATH_SHOWN;
    }
    statreg_write_text(path, stream);
    if (fault->position.line)
        fprintf(stream, ":%zu:%zu", fault->position.line, fault->position.column);
    fputs(": ", stream);
    statreg_write_text(fault->cause, stream);
}

void srg_warnings_spell(char message[SRG_MESSAGE_SIZE], const char *path,
                        const struct srg_warning warnings[], size_t count)
{
    FILE *stream = NULL;

    *message = '\0';
    for (size_t i = 0; i < count; i++) {
        if (warnings[i].count == 0)
            continue;
        if (stream)
            fputs("; ", stream);
        else if (!(stream = open_message(message)))
            return;
        write_fault(path, &warnings[i].first, stream);
        if (warnings[i].count > 1)
            fprintf(stream, " (and %zu more like it)", warnings[i].count - 1);
    }
    if (stream)
        fclose(stream);
}

static pthread_key_t kept_key;
static bool has_kept_key;

static void make_kept_key(void)
{
    has_kept_key = pthread_key_create(&kept_key, free) == 0;
}

struct srg_kept_messages *srg_kept_messages(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, make_kept_key);
    if (!has_kept_key)
        return NULL;
    struct srg_kept_messages *kept = pthread_getspecific(kept_key);
    if (kept || ((kept = malloc(sizeof *kept)) && pthread_setspecific(kept_key, kept) == 0))
        return kept;
    free(kept);
    return NULL;
}

int srg_load_fail(const char *path, const struct srg_fault *fault)
{
    struct srg_kept_messages *kept = srg_kept_messages();
    if (!kept)
        return statreg_fail(fault->error, "out of memory for the message on why loading failed");
    FILE *stream = open_message(kept->error);

    if (stream) {
        write_fault(path, fault, stream);
        fclose(stream);
    }
    return statreg_fail(fault->error, kept->error);
}

int srg_load_fail_file(const char *path, int error, const char *cause)
{
    struct srg_fault fault = {0};
    srg_refuse_as(&fault, error, "%s", cause);
    return srg_load_fail(path, &fault);
}

char *srg_safe_line(const char *format, va_list arguments)
{
    char *raw, *line = NULL;
    size_t size;

    if (vasprintf(&raw, format, arguments) < 0)
        return NULL;
    FILE *stream = open_memstream(&line, &size);
    if (stream) {
        statreg_write_text(raw, stream);
        fclose(stream);
    }
    free(raw);
    return line;
}

int srg_load_fail_with(int error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = srg_safe_line(format, arguments);
    va_end(arguments);
    struct srg_kept_messages *kept = line ? srg_kept_messages() : NULL;

    if (kept)
        snprintf(kept->error, sizeof kept->error, "%s", line);
    free(line);
    return statreg_fail(error, kept ? kept->error : strerror(-error));
}

int srg_load_no_memory(void)
{
    return statreg_fail(-ENOMEM, "out of memory");
}

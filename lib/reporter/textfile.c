/*
 * node_exporter reads all the *.prom files of a directory, and refuses a series that two of them
 * hold. Programs choose their own keys, but any of them may have the series below.
 */
#include "reporter/textfile.h"

#include <stdbool.h>
#include <string.h>

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_own_series(const char *name, const char *labels)
{
    return starts_with(name, "statreg_reporter_") || starts_with(name, "statreg_dropped_") ||
           starts_with(name, "statreg_scope_mismatches_") ||
           (starts_with(name, "statreg_timer_") && starts_with(labels, "{path=\"/\""));
}

/* A file's name may be any bytes, and a label's value may not. */
static void put_file_label(FILE *stream, const char *file_name)
{
    fputs("statreg_file=\"", stream);
    for (const unsigned char *at = (const unsigned char *)file_name; *at; at++)
        fprintf(stream, *at < ' ' || *at > '~' || strchr("\"\\%", *at) ? "%%%02X" : "%c", *at);
    fputc('"', stream);
}

void srg_label_own_series(FILE *stream, const char *text, const char *file_name)
{
    for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
        const char *labels = text + strcspn(text, "{ \n");
        if (is_own_series(text, labels)) {
            const char *value = memrchr(text, ' ', (size_t)(end - text));
            bool has_labels = *labels == '{';
            fwrite(text, 1, (size_t)(value - has_labels - text), stream);
            fputc(has_labels ? ',' : '{', stream);
            put_file_label(stream, file_name);
            fputc('}', stream);
            text = value;
        }
        fwrite(text, 1, (size_t)(end + 1 - text), stream);
    }
}
